-- Plays random games of sliding and merging numbered tiles on a board of four by four.
local GAMES = 6000 -- size

local score = 0
local free = {}
local seed = 204801

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function spawn(board)
  local count = 0
  for cell = 1, 16 do
    if board[cell] == 0 then
      count = count + 1
      free[count] = cell
    end
  end
  local cell = free[roll(count) + 1]
  board[cell] = roll(10) == 0 and 4 or 2
end

local function slide_line(board, first, step)
  local moved, to = false, first
  for k = 1, 3 do
    local from = first + k * step
    local tile = board[from]
    if tile ~= 0 then
      board[from] = 0
      if board[to] == tile then
        board[to] = tile * 2
        score = score + tile * 2
        to = to + step
        moved = true
      else
        if board[to] ~= 0 then to = to + step end
        board[to] = tile
        if to ~= from then moved = true end
      end
    end
  end
  return moved
end

local function slide(board, direction)
  local moved = false
  for line = 0, 3 do
    local slid
    if direction == 0 then
      slid = slide_line(board, line * 4 + 1, 1)
    elseif direction == 1 then
      slid = slide_line(board, line + 1, 4)
    elseif direction == 2 then
      slid = slide_line(board, line * 4 + 4, -1)
    else
      slid = slide_line(board, line + 13, -4)
    end
    moved = moved or slid
  end
  return moved
end

local function play_move(board)
  local first = roll(4)
  for k = 0, 3 do
    if slide(board, (first + k) % 4) then return true end
  end
  return false
end

local sum = 0
for _ = 1, GAMES do
  local board = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
  spawn(board)
  while play_move(board) do spawn(board) end
  for cell = 1, 16 do sum = fold(sum, board[cell]) end
end
print(score)
print(sum)
