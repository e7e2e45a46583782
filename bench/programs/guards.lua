-- Thousands of guards, each a coroutine that walks its route and rests at every post.
local FRAMES = 2000 -- size

local yield, min, max, floor = coroutine.yield, math.min, math.max, math.floor
local seed = 24680

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function wait(seconds)
  while seconds > 0 do seconds = seconds - yield() end
end

local function walk_to(guard, post)
  while guard.x ~= post.x or guard.y ~= post.y do
    local stride = guard.speed * yield()
    guard.x = guard.x + max(-stride, min(post.x - guard.x, stride))
    guard.y = guard.y + max(-stride, min(post.y - guard.y, stride))
  end
end

local function patrol(guard, route, rest)
  while true do
    for i = 1, #route do
      walk_to(guard, route[i])
      wait(rest)
    end
    guard.laps = guard.laps + 1
  end
end

local guards, tasks = {}, {}
for i = 1, 5000 do
  local guard, route = { x = 0, y = 0, speed = 32 + roll(32), laps = 0 }, {}
  for post = 1, 4 do
    local x = roll(100)
    route[post] = { x = x, y = roll(100) }
  end
  local rest = (1 + roll(4)) * 0.25
  guards[i] = guard
  tasks[i] = coroutine.wrap(function() patrol(guard, route, rest) end)
end
for _ = 1, FRAMES do
  for i = 1, #tasks do tasks[i](1 / 64) end
end
local total = 0
for _, guard in ipairs(guards) do total = total + guard.laps * 1000 + floor(guard.x) + floor(guard.y) end
print(total)
