-- Four in a row, played against itself by alpha-beta search from random openings.
local GAMES = 12 -- size

local COLUMNS, ROWS, WIN = 7, 6, 10000
local STRIDE = 9 -- a border of empty cells ends every line
local ORDER, STEPS = { 4, 3, 5, 2, 6, 1, 7 }, { 1, 8, 9, 10 }
local board, heights = {}, {} -- 1 and -1 are the players
local nodes = 0
local seed = 440044

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

-- What a piece at `cell` is worth: WIN if it makes four, else more for longer lines.
local function gain(cell, player)
  local board, total = board, 0
  for i = 1, 4 do
    local step = STEPS[i]
    local run, at = 1, cell + step
    while board[at] == player do run, at = run + 1, at + step end
    at = cell - step
    while board[at] == player do run, at = run + 1, at - step end
    if run >= 4 then return WIN end
    total = total + run * run
  end
  return total
end

local function drop(column, player)
  local height = heights[column] + 1
  heights[column] = height
  local cell = height * STRIDE + column + 1
  board[cell] = player
  return cell
end

-- Negamax. `balance` is the position's worth to `player`. Returns the score and the best column.
local function search(depth, player, balance, alpha, beta)
  nodes = nodes + 1
  if depth == 0 then return balance end
  local best, choice = -2 * WIN, nil
  for i = 1, COLUMNS do
    local column = ORDER[i]
    local height = heights[column]
    if height < ROWS then
      local cell = drop(column, player)
      local worth = gain(cell, player)
      local score
      if worth == WIN then
        score = WIN + depth
      else
        score = -search(depth - 1, -player, -(balance + worth), -beta, -alpha)
      end
      board[cell], heights[column] = 0, height
      if score > best then
        best, choice = score, column
        if score > alpha then alpha = score end
        if alpha >= beta then break end
      end
    end
  end
  return choice and best or 0, choice
end

local wins, sum = 0, 0
for _ = 1, GAMES do
  for i = 1, STRIDE * (ROWS + 2) do board[i] = 0 end
  for i = 1, COLUMNS do heights[i] = 0 end
  local player = 1
  for turn = 1, COLUMNS * ROWS do
    local score, choice
    if turn <= 4 then
      choice = roll(COLUMNS) + 1
    else
      score, choice = search(7, player, 0, -2 * WIN, 2 * WIN)
      sum = fold(sum, score + 2 * WIN)
    end
    sum = fold(sum, choice - 1)
    if gain(drop(choice, player), player) == WIN then
      wins = wins + 1
      break
    end
    player = -player
  end
end
print(wins)
print(nodes)
print(sum)
