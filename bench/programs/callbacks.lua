-- Sends events to stored listeners, some of which set timers: closures that are kept for a few frames and then called.
local FRAMES = 20000 -- size

local listeners, timers = {}, {}
local now, score = 0, 0
local seed = 13579

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function note(v)
  score = (score * 31 + v) % 1000000007
end

local function after(frames, action)
  local slot = timers[(now + frames) % 16 + 1]
  slot[#slot + 1] = action
end

local function listener(kind, weight)
  local total = 0
  if kind == 0 then
    return function(amount) total = total + amount * weight end
  elseif kind == 1 then
    return function(amount) if amount > weight then note(amount) end end
  elseif kind == 2 then
    return function(amount) after(1 + amount % 15, function() note(amount + weight) end) end
  end
  return function(amount)
    total = total + amount
    after(weight % 15 + 1, function() note(total) end)
  end
end

for slot = 1, 16 do timers[slot] = {} end
for event = 1, 32 do
  listeners[event] = {}
  for i = 1, 8 do listeners[event][i] = listener(roll(4), roll(100)) end
end
for frame = 0, FRAMES - 1 do
  now = frame
  for _ = 1, 20 do
    local heard, amount = listeners[roll(32) + 1], roll(100)
    for i = 1, #heard do heard[i](amount) end
  end
  local due = timers[frame % 16 + 1]
  for i = 1, #due do
    due[i]()
    due[i] = nil
  end
end
print(score)
