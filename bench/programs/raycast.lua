-- A grid DDA ray caster that draws textured wall columns into a frame buffer.
local FRAMES = 1900 -- size

local floor, abs, min, max = math.floor, math.abs, math.min, math.max
local MAP_SIZE, WIDTH, HEIGHT, TEX_SIZE = 48, 320, 120, 16
local tiles, textures, screen = {}, {}, {} -- the screen is one column after another
local camera = { x = 24.5, y = 24.5, dir_x = 0.6, dir_y = 0.8 }
local seed = 19920505

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function cast(x, y, ray_x, ray_y)
  local cell_x, cell_y = floor(x), floor(y)
  local delta_x, delta_y = abs(1.0 / ray_x), abs(1.0 / ray_y)
  local step_x, step_y, next_x, next_y
  if ray_x < 0.0 then step_x, next_x = -1, (x - cell_x) * delta_x
  else step_x, next_x = 1, (cell_x + 1 - x) * delta_x end
  if ray_y < 0.0 then step_y, next_y = -1, (y - cell_y) * delta_y
  else step_y, next_y = 1, (cell_y + 1 - y) * delta_y end
  local tile, side, dist
  repeat
    if next_x < next_y then
      dist, next_x, cell_x, side = next_x, next_x + delta_x, cell_x + step_x, 0
    else
      dist, next_y, cell_y, side = next_y, next_y + delta_y, cell_y + step_y, 1
    end
    tile = tiles[cell_y * MAP_SIZE + cell_x + 1]
  until tile ~= 0
  local along = side == 0 and y + dist * ray_y or x + dist * ray_x
  return tile, side, dist, along - floor(along)
end

local function draw_column(column, tile, side, dist, u)
  local wall = floor(HEIGHT / max(dist, 0.05)) + 1
  local visible = min(wall, HEIGHT)
  local top = floor((HEIGHT - visible) / 2)
  local bottom = top + visible
  local base = column * HEIGHT
  local strip = ((tile - 1) * TEX_SIZE + floor(u * TEX_SIZE)) * TEX_SIZE + 1
  local light = 2 - side
  local step = TEX_SIZE / wall
  local v = (wall - visible) * 0.5 * step
  for i = base + 1, base + top do screen[i] = 1 end
  for i = base + top + 1, base + bottom do
    screen[i] = textures[strip + floor(v)] * light
    v = v + step
  end
  for i = base + bottom + 1, base + HEIGHT do screen[i] = 2 end
  return visible
end

local function render()
  local x, y, dir_x, dir_y = camera.x, camera.y, camera.dir_x, camera.dir_y
  local drawn = 0
  for column = 0, WIDTH - 1 do
    local offset = (2.0 * column / WIDTH - 1.0) * 0.66
    drawn = drawn + draw_column(column, cast(x, y, dir_x - dir_y * offset, dir_y + dir_x * offset))
  end
  return drawn
end

local function turn(c, s)
  camera.dir_x, camera.dir_y = camera.dir_x * c - camera.dir_y * s, camera.dir_x * s + camera.dir_y * c
end

local function walk()
  local x, y = camera.x + camera.dir_x * 0.11, camera.y + camera.dir_y * 0.11
  if tiles[floor(y) * MAP_SIZE + floor(x) + 1] == 0 then
    camera.x, camera.y = x, y
    turn(0.99995, 0.01)
  else
    turn(0.8, 0.6)
  end
end

for y = 0, MAP_SIZE - 1 do
  for x = 0, MAP_SIZE - 1 do
    local edge = x == 0 or y == 0 or x == MAP_SIZE - 1 or y == MAP_SIZE - 1
    tiles[y * MAP_SIZE + x + 1] = (edge or roll(16) == 0) and 1 + roll(4) or 0
  end
end
tiles[24 * MAP_SIZE + 24 + 1] = 0
for i = 1, 4 * TEX_SIZE * TEX_SIZE do textures[i] = roll(128) end
for i = 1, WIDTH * HEIGHT do screen[i] = 0 end
local drawn, sum = 0, 0
for _ = 1, FRAMES do
  walk()
  drawn = drawn + render()
  for _ = 1, 64 do sum = fold(sum, screen[roll(WIDTH * HEIGHT) + 1]) end
end
print(drawn)
print(sum)
