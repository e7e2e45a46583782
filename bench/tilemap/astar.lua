-- The searches of ../astar.lua. It prints only costs, since equally cheap paths may differ.
local SEARCHES = 380 -- size

local floor, abs = math.floor, math.abs
local MAP_W, MAP_H = 128, 128
local CELLS = MAP_W * MAP_H
local cost, best, came_from, seen, closed = {}, {}, {}, {}, {} -- cells are 1-based
local heap_score, heap_cell, heap_len = {}, {}, 0
local search = 0
local seed = 90210

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function heap_push(score, cell)
  local i = heap_len + 1
  heap_len = i
  while i > 1 do
    local up = floor(i / 2)
    local s = heap_score[up]
    if s <= score then break end
    heap_score[i], heap_cell[i] = s, heap_cell[up]
    i = up
  end
  heap_score[i], heap_cell[i] = score, cell
end

local function heap_pop()
  local top = heap_cell[1]
  local score, cell = heap_score[heap_len], heap_cell[heap_len]
  local n = heap_len - 1
  heap_len = n
  local i = 1
  while i * 2 <= n do
    local c = i * 2
    if c < n and heap_score[c + 1] < heap_score[c] then c = c + 1 end
    local s = heap_score[c]
    if score <= s then break end
    heap_score[i], heap_cell[i] = s, heap_cell[c]
    i = c
  end
  heap_score[i], heap_cell[i] = score, cell
  return top
end

local function relax(from, x, y, gx, gy)
  if x >= 0 and y >= 0 and x < MAP_W and y < MAP_H then
    local cell = y * MAP_W + x + 1
    local step = cost[cell]
    if step > 0 then
      local g = best[from] + step
      if seen[cell] ~= search or g < best[cell] then
        seen[cell], best[cell], came_from[cell] = search, g, from
        heap_push(g + abs(x - gx) + abs(y - gy), cell)
      end
    end
  end
end

local function find_path(start, goal)
  search = search + 1
  heap_len = 0
  local gx, gy = (goal - 1) % MAP_W, floor((goal - 1) / MAP_W)
  seen[start], best[start] = search, 0
  heap_push(0, start)
  while heap_len > 0 do
    local cell = heap_pop()
    if cell == goal then return true end
    if closed[cell] ~= search then
      closed[cell] = search
      local x, y = (cell - 1) % MAP_W, floor((cell - 1) / MAP_W)
      relax(cell, x + 1, y, gx, gy)
      relax(cell, x - 1, y, gx, gy)
      relax(cell, x, y + 1, gx, gy)
      relax(cell, x, y - 1, gx, gy)
    end
  end
  return false
end

local function open_cell()
  local cell = roll(CELLS) + 1
  while cost[cell] == 0 do cell = roll(CELLS) + 1 end
  return cell
end

local STEP = { 0, 0, 3, 2, 1, 1, 1, 1 }
for i = 1, CELLS do
  cost[i] = STEP[roll(8) + 1]
  best[i], came_from[i], seen[i], closed[i] = 0, 0, 0, 0
end
local found, sum = 0, 0
for _ = 1, SEARCHES do
  local start = open_cell()
  local goal = open_cell()
  if find_path(start, goal) then
    found = found + 1
    local cell, total = goal, 0
    while cell ~= start do
      total = total + cost[cell]
      cell = came_from[cell]
    end
    sum = fold(sum, total)
  end
end
print(found)
print(sum)
