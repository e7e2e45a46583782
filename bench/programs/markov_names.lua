-- Invents place names from a Markov chain of letters, and counts the different ones.
local NAMES = 300000 -- size

local byte, sub, upper = string.byte, string.sub, string.upper
local SYLLABLES = { "an", "bel", "cor", "dun", "el", "fen", "gar", "holm", "ith", "mor", "nor", "os", "ram", "sten", "ul", "wick" }
local followers = {}
local seed = 170171

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function learn(word)
  local padded = "^^" .. word .. "."
  for i = 1, #padded - 2 do
    local pair = sub(padded, i, i + 1)
    local choices = followers[pair] or {}
    followers[pair] = choices
    choices[#choices + 1] = sub(padded, i + 2, i + 2)
  end
end

local function invent()
  local name, pair = "", "^^"
  while #name < 9 do
    local choices = followers[pair]
    local letter = choices[roll(#choices) + 1]
    if letter == "." then break end
    name = name .. letter
    pair = sub(pair, 2, 2) .. letter
  end
  return upper(sub(name, 1, 1)) .. sub(name, 2)
end

for _ = 1, 400 do
  local word = ""
  for _ = 1, 2 + roll(2) do word = word .. SYLLABLES[roll(16) + 1] end
  learn(word)
end
local used, different, sum = {}, 0, 0
for _ = 1, NAMES do
  local name = invent()
  local count = (used[name] or 0) + 1
  used[name] = count
  if count == 1 then different = different + 1 end
  sum = fold(sum, count + byte(name) + #name)
end
print(different)
print(sum)
