-- Wave function collapse: fills levels with tiles whose edges must match their neighbours'.
local LEVELS = 30 -- size

local floor = math.floor
local SIDE, TILES = 24, 24
local DX, DY = { 1, 0, -1, 0 }, { 0, 1, 0, -1 }
local fits = {} -- by direction and tile, the tiles that may be there
local cells, pending, waiting = {}, {}, 0
local seed = 998877

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function is_supported(others, possible)
  for i = 1, #others do
    if possible[others[i]] then return true end
  end
  return false
end

local function propagate()
  while waiting > 0 do
    local at = pending[waiting]
    waiting = waiting - 1
    local source = cells[at].possible
    for direction = 1, 4 do
      local x, y = (at - 1) % SIDE - DX[direction], floor((at - 1) / SIDE) - DY[direction]
      if x >= 0 and y >= 0 and x < SIDE and y < SIDE then
        local near = y * SIDE + x + 1
        local cell = cells[near]
        local before = cell.count
        if before > 1 then
          local possible, fitting = cell.possible, fits[direction]
          for tile = 1, TILES do
            if possible[tile] and not is_supported(fitting[tile], source) then
              possible[tile] = false
              cell.count = cell.count - 1
            end
          end
          if cell.count < before and cell.count > 0 then
            waiting = waiting + 1
            pending[waiting] = near
          end
        end
      end
    end
  end
end

local function most_constrained()
  local best, fewest = nil, TILES + 1
  for i = 1, #cells do
    local count = cells[i].count
    if count > 1 and count < fewest then best, fewest = i, count end
  end
  return best
end

local function collapse(at)
  local cell = cells[at]
  local possible, skip, chosen = cell.possible, roll(cell.count), 0
  for tile = 1, TILES do
    if possible[tile] then
      if skip == 0 then chosen = tile - 1 else possible[tile] = false end
      skip = skip - 1
    end
  end
  cell.count = 1
  waiting = waiting + 1
  pending[waiting] = at
  return chosen
end

local edges = {}
for tile = 1, TILES do edges[tile] = { roll(3), roll(3), roll(3), roll(3) } end
for direction = 1, 4 do
  fits[direction] = {}
  for tile = 1, TILES do
    local matching = {}
    for other = 1, TILES do
      if edges[tile][direction] == edges[other][(direction + 1) % 4 + 1] then matching[#matching + 1] = other end
    end
    fits[direction][tile] = matching
  end
end
local sum, stuck = 0, 0
for _ = 1, LEVELS do
  for i = 1, SIDE * SIDE do
    local possible = {}
    for tile = 1, TILES do possible[tile] = true end
    cells[i] = { possible = possible, count = TILES }
  end
  local at = roll(#cells) + 1
  while at do
    sum = fold(sum, collapse(at))
    propagate()
    at = most_constrained()
  end
  for i = 1, #cells do
    if cells[i].count == 0 then stuck = stuck + 1 end
  end
end
print(stuck)
print(sum)
