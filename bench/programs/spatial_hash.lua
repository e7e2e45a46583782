-- Moving entities bucketed each frame in a table keyed by cell, with a neighbour query for each.
local FRAMES = 130 -- size

local floor, abs = math.floor, math.abs
local COUNT, WORLD, CELL_SIZE = 2000, 1200.0, 32.0
local entities, buckets = {}, {}
local seed = 5551212

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function cell_of(v)
  return floor(v / CELL_SIZE)
end

local function cell_key(cx, cy)
  return cy * 65537 + cx
end

local function rebuild()
  buckets = {}
  local occupied = 0
  for i = 1, COUNT do
    local e = entities[i]
    local key = cell_key(cell_of(e.x), cell_of(e.y))
    local bucket = buckets[key]
    if bucket then
      bucket[#bucket + 1] = e
    else
      buckets[key] = { e }
      occupied = occupied + 1
    end
  end
  return occupied
end

local function query(x, y, radius, found)
  local n = 0
  local left, right = cell_of(x - radius), cell_of(x + radius)
  for cy = cell_of(y - radius), cell_of(y + radius) do
    for cx = left, right do
      local bucket = buckets[cell_key(cx, cy)]
      if bucket then
        for i = 1, #bucket do
          local e = bucket[i]
          local dx, dy = e.x - x, e.y - y
          if dx * dx + dy * dy < radius * radius then
            n = n + 1
            found[n] = e
          end
        end
      end
    end
  end
  return n
end

local function separate()
  local contacts, found = 0, {}
  for i = 1, COUNT do
    local e = entities[i]
    local x, y = e.x, e.y
    for j = 1, query(x, y, 24.0, found) do
      local other = found[j]
      if other ~= e then
        e.vx, e.vy = e.vx + (x - other.x) * 0.002, e.vy + (y - other.y) * 0.002
        contacts = contacts + 1
      end
    end
  end
  return contacts
end

local function move()
  for i = 1, COUNT do
    local e = entities[i]
    local vx, vy = e.vx, e.vy
    local x, y = e.x + vx, e.y + vy
    e.x, e.y = x, y
    if x < 0.0 and vx < 0.0 or x > WORLD and vx > 0.0 then e.vx = -vx end
    if y < 0.0 and vy < 0.0 or y > WORLD and vy > 0.0 then e.vy = -vy end
  end
end

for i = 1, COUNT do
  local x = roll(12000) / 10.0
  local y = roll(12000) / 10.0
  local vx = roll(400) / 100.0 - 2.0
  local vy = roll(400) / 100.0 - 2.0
  entities[i] = { x = x, y = y, vx = vx, vy = vy }
end
local contacts, occupied, sum = 0, 0, 0
for _ = 1, FRAMES do
  occupied = occupied + rebuild()
  contacts = contacts + separate()
  move()
end
for i = 1, COUNT do
  local e = entities[i]
  sum = fold(sum, floor(abs(e.x) * 8.0) + floor(abs(e.y) * 8.0))
end
print(contacts)
print(occupied)
print(sum)
