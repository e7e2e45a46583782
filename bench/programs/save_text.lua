-- Writes entities to a line-based save format and parses them back.
local SAVES = 450 -- size

local floor, concat = math.floor, table.concat
local byte, find, format, sub = string.byte, string.find, string.format, string.sub
local KINDS = { "goblin", "bat", "merchant", "skeleton" }
local LOOT = { "sword", "potion", "rope", "key", "lantern" }
local seed = 860601

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function save(entities)
  local out, n = {}, 0
  for i = 1, #entities do
    local e = entities[i]
    n = n + 1
    out[n] = format("entity %s\npos %.2f %.2f\nhp %d\n", e.name, e.x, e.y, e.hp)
    local items = e.items
    for k = 1, #items do
      n = n + 1
      out[n] = "item " .. items[k] .. "\n"
    end
  end
  return concat(out)
end

local function load(text)
  local entities, at, e = {}, 1, nil
  while at <= #text do
    local space, stop = find(text, " ", at, true), find(text, "\n", at, true)
    local key = sub(text, at, space - 1)
    if key == "entity" then
      e = { name = sub(text, space + 1, stop - 1), x = 0.0, y = 0.0, hp = 0, items = {} }
      entities[#entities + 1] = e
    elseif key == "pos" then
      local mid = find(text, " ", space + 1, true)
      e.x, e.y = tonumber(sub(text, space + 1, mid - 1)), tonumber(sub(text, mid + 1, stop - 1))
    elseif key == "hp" then
      e.hp = tonumber(sub(text, space + 1, stop - 1))
    elseif key == "item" then
      e.items[#e.items + 1] = sub(text, space + 1, stop - 1)
    end
    at = stop + 1
  end
  return entities
end

local entities = {}
for i = 1, 500 do
  local e = { name = KINDS[roll(4) + 1] .. "_" .. (i - 1), x = 0.0, y = 0.0, hp = 100, items = {} }
  for k = 1, roll(5) do e.items[k] = LOOT[roll(5) + 1] end
  entities[i] = e
end
local bytes, sum = 0, 0
for _ = 1, SAVES do
  for i = 1, #entities do
    local e = entities[i]
    e.x = e.x + roll(40) * 0.25
    e.y = e.y + roll(40) * 0.25
    e.hp = (e.hp + roll(50)) % 1000
  end
  local text = save(entities)
  bytes = bytes + #text
  entities = load(text)
  for i = 1, #entities do
    local e = entities[i]
    sum = fold(sum, floor(e.x * 4.0) + #e.name)
    sum = fold(sum, floor(e.y * 4.0) + e.hp)
    for k = 1, #e.items do sum = fold(sum, byte(e.items[k])) end
  end
end
print(bytes)
print(sum)
