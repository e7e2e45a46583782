-- Cellular sand and water: poured in at the top, over stone ledges, and drained at the bottom.
local FRAMES = 1200 -- size

local EMPTY, WATER, SAND, STONE = 0, 1, 2, 3
local WIDTH, HEIGHT = 160, 120
local cells, moved = {}, {} -- moved holds the last tick on which something moved into the cell
local moves = 0
local seed = 31337

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function try_move(from, to, tick)
  local target = cells[to]
  if target == EMPTY or target == WATER and cells[from] == SAND then
    cells[from], cells[to] = target, cells[from]
    moved[to] = tick
    moves = moves + 1
    return true
  end
  return false
end

local function fall(i, tick, flows)
  local below = i + WIDTH
  if try_move(i, below, tick) then return end
  local side = roll(2) * 2 - 1
  if try_move(i, below + side, tick) or try_move(i, below - side, tick) then return end
  if flows and not try_move(i, i + side, tick) then try_move(i, i - side, tick) end
end

local function update(tick)
  local first, last, step = 2, WIDTH - 1, 1
  if tick % 2 == 1 then first, last, step = last, first, -1 end
  for y = HEIGHT - 2, 0, -1 do
    local row = y * WIDTH
    for i = row + first, row + last, step do
      local cell = cells[i]
      if cell == SAND then
        if moved[i] ~= tick then fall(i, tick, false) end
      elseif cell == WATER then
        if moved[i] ~= tick then fall(i, tick, true) end
      end
    end
  end
end

local function pour_and_drain()
  for _ = 1, 12 do
    local x = 2 + roll(WIDTH - 2)
    cells[x] = roll(2) == 0 and SAND or WATER
  end
  for _ = 1, 8 do cells[(HEIGHT - 2) * WIDTH + 2 + roll(WIDTH - 2)] = EMPTY end
end

for i = 1, WIDTH * HEIGHT do cells[i], moved[i] = EMPTY, -1 end
for y = 0, HEIGHT - 1 do cells[y * WIDTH + 1], cells[y * WIDTH + WIDTH] = STONE, STONE end
for x = 1, WIDTH do cells[(HEIGHT - 1) * WIDTH + x] = STONE end
for _ = 1, 30 do
  local x = roll(WIDTH - 16)
  local y = 10 + roll(HEIGHT - 20)
  for n = 1, 16 do cells[y * WIDTH + x + n] = STONE end
end
for tick = 0, FRAMES - 1 do
  pour_and_drain()
  update(tick)
end
local sum = 0
for i = 1, WIDTH * HEIGHT do sum = fold(sum, cells[i]) end
print(moves)
print(sum)
