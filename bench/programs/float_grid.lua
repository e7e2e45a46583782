-- Smoke in a box by Stam's stable fluids: advection and a pressure solve on flat float grids.
local STEPS = 330 -- size

local floor = math.floor
local SIDE = 66 -- with a border that stays zero
local seed = 808017

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function new_grid()
  local grid = {}
  for i = 1, SIDE * SIDE do grid[i] = 0.0 end
  return grid
end

-- Each cell takes the value found by following the flow backwards.
local function advect(to, from, u, v, dt)
  local side = SIDE
  local limit = side - 1.5
  for row = 1, side - 2 do
    local first = row * side + 1
    for column = 1, side - 2 do
      local i = first + column
      local x, y = column - dt * u[i], row - dt * v[i]
      if x < 0.5 then x = 0.5 elseif x > limit then x = limit end
      if y < 0.5 then y = 0.5 elseif y > limit then y = limit end
      local left, top = floor(x), floor(y)
      local s, t = x - left, y - top
      local j = top * side + left + 1
      local upper = (1.0 - s) * from[j] + s * from[j + 1]
      local lower = (1.0 - s) * from[j + side] + s * from[j + side + 1]
      to[i] = 0.995 * ((1.0 - t) * upper + t * lower)
    end
  end
end

-- Makes the flow conserve mass, by Gauss-Seidel relaxation.
local function project(u, v, pressure, divergence)
  local side = SIDE
  for row = 1, side - 2 do
    for i = row * side + 2, (row + 1) * side - 1 do
      divergence[i] = -0.5 * (u[i + 1] - u[i - 1] + v[i + side] - v[i - side])
      pressure[i] = 0.0
    end
  end
  for _ = 1, 16 do
    for row = 1, side - 2 do
      for i = row * side + 2, (row + 1) * side - 1 do
        local around = pressure[i - 1] + pressure[i + 1] + pressure[i - side] + pressure[i + side]
        pressure[i] = (divergence[i] + around) * 0.25
      end
    end
  end
  for row = 1, side - 2 do
    for i = row * side + 2, (row + 1) * side - 1 do
      u[i] = u[i] - 0.5 * (pressure[i + 1] - pressure[i - 1])
      v[i] = v[i] - 0.5 * (pressure[i + side] - pressure[i - side])
    end
  end
end

local u, v, smoke = new_grid(), new_grid(), new_grid()
local next_u, next_v, next_smoke = new_grid(), new_grid(), new_grid()
local pressure, divergence = new_grid(), new_grid()
for _ = 1, STEPS do
  for _ = 1, 8 do
    local row = 8 + roll(50)
    local i = row * SIDE + 8 + roll(50) + 1
    smoke[i] = smoke[i] + 10.0
    u[i] = u[i] + (roll(81) - 40)
    v[i] = v[i] + (roll(81) - 40)
  end
  advect(next_u, u, u, v, 0.1)
  advect(next_v, v, u, v, 0.1)
  project(next_u, next_v, pressure, divergence)
  advect(next_smoke, smoke, next_u, next_v, 0.1)
  u, next_u = next_u, u
  v, next_v = next_v, v
  smoke, next_smoke = next_smoke, smoke
end
local energy, sum = 0.0, 0
for i = 1, SIDE * SIDE do
  energy = energy + (u[i] * u[i] + v[i] * v[i])
  sum = fold(sum, floor(smoke[i] * 1000.0))
end
print(floor(energy * 1000.0))
print(sum)
