-- Fuzzy-matching mistyped console commands by Levenshtein distance, two rows at a time.
local QUERIES = 5000 -- size

local byte, char, concat, abs, min = string.byte, string.char, table.concat, math.abs, math.min
local VERBS = { "spawn", "teleport", "give", "remove", "toggle", "inspect", "set", "reload" }
local NOUNS = { "enemy", "player", "weapon", "checkpoint", "fog", "inventory", "camera", "difficulty", "map", "particles" }
local commands, row_a, row_b = {}, {}, {}
local seed = 1965001

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function distance(a, b)
  local above, row, n = row_a, row_b, #b
  for j = 1, n + 1 do above[j] = j - 1 end
  for i = 1, #a do
    local letter = byte(a, i)
    row[1] = i
    for j = 1, n do
      local cost = letter == byte(b, j) and 0 or 1
      row[j + 1] = min(min(above[j + 1], row[j]) + 1, above[j] + cost)
    end
    above, row = row, above
  end
  return above[n + 1]
end

local function mistype(text)
  local typed = {}
  for i = 1, #text do
    local slip = roll(16) -- 0 drops the letter, 1 replaces it, 2 doubles it
    if slip == 1 then
      typed[#typed + 1] = char(97 + roll(26))
    elseif slip ~= 0 then
      local letter = text:sub(i, i)
      typed[#typed + 1] = letter
      if slip == 2 then typed[#typed + 1] = letter end
    end
  end
  return concat(typed)
end

local function closest(typed)
  local best, best_distance = 1, 1000
  for i = 1, #commands do
    local command = commands[i]
    if abs(#command - #typed) < best_distance then
      local d = distance(typed, command)
      if d < best_distance then best, best_distance = i, d end
    end
  end
  return best, best_distance
end

for _, verb in ipairs(VERBS) do
  for _, noun in ipairs(NOUNS) do commands[#commands + 1] = verb .. "_" .. noun end
end
for j = 1, 64 do row_a[j], row_b[j] = 0, 0 end
local correct, edits, sum = 0, 0, 0
for _ = 1, QUERIES do
  local meant = roll(#commands) + 1
  local best, d = closest(mistype(commands[meant]))
  if best == meant then correct = correct + 1 end
  edits = edits + d
  sum = fold(sum, best - 1)
end
print(correct)
print(edits)
print(sum)
