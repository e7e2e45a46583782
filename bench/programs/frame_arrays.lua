-- Broad-phase collision with tables that last one frame: grid buckets, a candidate
-- list for each body, and the list of contacts (flat, two entries for each).
local FRAMES = 600 -- size

local floor = math.floor
local COUNT, CELL, LOW, HIGH, REACH = 1000, 32.0, 32.0, 671.0, 12.0
local SIDE = 22 -- cells, of which the outer ring stays empty
local bodies = {}
local tested = 0
local seed = 250525

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function move(dt)
  for i = 1, COUNT do
    local b = bodies[i]
    local x, y = b.x + b.vx * dt, b.y + b.vy * dt
    if x < LOW or x > HIGH then b.vx = -b.vx else b.x = x end
    if y < LOW or y > HIGH then b.vy = -b.vy else b.y = y end
  end
end

local function cell_of(b)
  return floor(b.y / CELL) * SIDE + floor(b.x / CELL) + 1
end

local function fill_buckets()
  local buckets = {}
  for i = 1, SIDE * SIDE do buckets[i] = {} end
  for i = 1, COUNT do
    local bucket = buckets[cell_of(bodies[i])]
    bucket[#bucket + 1] = i
  end
  return buckets
end

-- The later bodies in the nine cells around `home`, and their number.
local function candidates(buckets, home, body)
  local found, count = {}, 0
  for middle = home - SIDE, home + SIDE, SIDE do
    for cell = middle - 1, middle + 1 do
      local bucket = buckets[cell]
      for k = 1, #bucket do
        local other = bucket[k]
        if other > body then
          count = count + 1
          found[count] = other
        end
      end
    end
  end
  return found, count
end

local function find_contacts()
  local buckets = fill_buckets()
  local contacts, length = {}, 0
  local limit = REACH * REACH
  for i = 1, COUNT do
    local a = bodies[i]
    local x, y = a.x, a.y
    local near, count = candidates(buckets, cell_of(a), i)
    tested = tested + count
    for k = 1, count do
      local j = near[k]
      local b = bodies[j]
      local dx, dy = b.x - x, b.y - y
      if dx * dx + dy * dy < limit then
        contacts[length + 1] = i
        contacts[length + 2] = j
        length = length + 2
      end
    end
  end
  return contacts
end

for i = 1, COUNT do
  local x = LOW + roll(639)
  local y = LOW + roll(639)
  local vx = roll(241) - 120.0
  local vy = roll(241) - 120.0
  bodies[i] = { x = x, y = y, vx = vx, vy = vy }
end
local hits, sum = 0, 0
for _ = 1, FRAMES do
  move(1.0 / 60.0)
  local contacts = find_contacts()
  hits = hits + floor(#contacts / 2)
  for k = 1, #contacts, 2 do
    local i, j = contacts[k], contacts[k + 1]
    local a, b = bodies[i], bodies[j]
    a.vx, a.vy, b.vx, b.vy = b.vx, b.vy, a.vx, a.vy
    sum = fold(sum, i + j - 2)
  end
end
print(tested)
print(hits)
print(sum)
