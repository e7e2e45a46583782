-- Finds every position that a player can reach in random rooms with three crates to push.
local ROOMS = 8 -- size

local band, rshift, min, max = bit.band, bit.rshift, math.min, math.max
local STEPS = { -8, -1, 1, 8 }
local walls = {}
local seed = 777001

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

-- A position is one number: the player's cell, and the crates' in rising order.
local function sorted(player, a, b, c)
  local low, high = min(a, b, c), max(a, b, c)
  return ((player * 64 + low) * 64 + a + b + c - low - high) * 64 + high
end

local function pushed(crate, player, step)
  return crate == player and crate + step or crate
end

local function explore(start)
  local moves, queue, head, tail, depth = { [start] = 0 }, { start }, 1, 1, 0
  while head <= tail do
    local state = queue[head]
    head = head + 1
    depth = moves[state]
    local player, a, b, c = rshift(state, 18), band(rshift(state, 12), 63), band(rshift(state, 6), 63), band(state, 63)
    for k = 1, 4 do
      local step = STEPS[k]
      local to = player + step
      local beyond = to + step
      if not walls[to]
        and not ((a == to or b == to or c == to) and (walls[beyond] or a == beyond or b == beyond or c == beyond)) then
        local next = sorted(to, pushed(a, to, step), pushed(b, to, step), pushed(c, to, step))
        if not moves[next] then
          moves[next] = depth + 1
          tail = tail + 1
          queue[tail] = next
        end
      end
    end
  end
  return tail, depth
end

for cell = 0, 63 do walls[cell] = true end
local total, sum = 0, 0
for _ = 1, ROOMS do
  for y = 1, 6 do
    for x = 1, 6 do walls[y * 8 + x] = roll(8) == 0 end
  end
  walls[9], walls[19], walls[28], walls[43] = false, false, false, false
  local count, depth = explore(sorted(9, 19, 28, 43))
  total = total + count
  sum = fold(sum, depth)
end
print(total)
print(sum)
