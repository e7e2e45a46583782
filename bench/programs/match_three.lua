-- Random swaps on a match-three board of nested arrays: find runs, collapse, refill, cascade.
local MOVES = 220000 -- size

local SIDE, COLOURS = 9, 5
local seed = 777001

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function mark_runs(board, marked)
  local found = false
  for y = 1, SIDE do
    local row, up, up2, marks = board[y], board[y - 1], board[y - 2], marked[y]
    for x = 1, SIDE do
      local gem = row[x]
      if x > 2 and row[x - 1] == gem and row[x - 2] == gem then
        marks[x], marks[x - 1], marks[x - 2] = true, true, true
        found = true
      end
      if y > 2 and up[x] == gem and up2[x] == gem then
        marks[x], marked[y - 1][x], marked[y - 2][x] = true, true, true
        found = true
      end
    end
  end
  return found
end

-- Drops gems into the marked cells, refills from the top, and returns how many were cleared.
local function collapse(board, marked)
  local cleared = 0
  for x = 1, SIDE do
    local gap = 0
    for y = SIDE, 1, -1 do
      if marked[y][x] then
        marked[y][x] = false
        gap = gap + 1
      elseif gap > 0 then
        board[y + gap][x] = board[y][x]
      end
    end
    for top = 1, gap do board[top][x] = roll(COLOURS) end
    cleared = cleared + gap
  end
  return cleared
end

local function settle(board, marked)
  local points, chain = 0, 0
  while mark_runs(board, marked) do
    chain = chain + 1
    points = points + collapse(board, marked) * chain
  end
  return points
end

local function swap_gems(board, x, y, x2, y2)
  board[y][x], board[y2][x2] = board[y2][x2], board[y][x]
end

local board, marked = {}, {}
for y = 1, SIDE do
  board[y], marked[y] = {}, {}
  for x = 1, SIDE do board[y][x], marked[y][x] = 0, false end
end
settle(board, marked)
local score, sum = 0, 0
for move = 1, MOVES do
  local dx = roll(2)
  local dy = 1 - dx
  local x = roll(SIDE - dx) + 1
  local y = roll(SIDE - dy) + 1
  swap_gems(board, x, y, x + dx, y + dy)
  local points = settle(board, marked)
  if points == 0 then swap_gems(board, x, y, x + dx, y + dy) end
  score = score + points
  -- A fresh board now and then, since one can run out of moves.
  if move % 500 == 0 then
    for _, row in ipairs(marked) do
      for i = 1, SIDE do row[i] = true end
    end
    local cleared = collapse(board, marked)
    sum = fold(sum, cleared + settle(board, marked))
  end
end
for _, row in ipairs(board) do
  for x = 1, SIDE do sum = fold(sum, row[x]) end
end
print(score)
print(sum)
