-- Scans a generated script byte by byte into tokens, with substrings and a keyword table.
local PASSES = 190 -- size

local byte, sub = string.byte, string.sub
local NAME, NUMBER, TEXT, SYMBOL = 1, 2, 3, 4
local KEYWORDS = { ["if"] = 5, ["then"] = 6, ["else"] = 7, ["end"] = 8, ["while"] = 9, ["return"] = 10 }
local WORDS = { "if", "then", "else", "end", "while", "return", "player", "x", "door_open", "gold", "say", "quest_stage" }
local SYMBOLS = { "=", "==", "<=", "+", "(", ")", ",", ">" }
local seed = 133731

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function word()
  return WORDS[roll(#WORDS) + 1]
end

local function generate(lines)
  local parts = {}
  for _ = 1, lines do
    for _ = 1, 3 + roll(8) do
      local kind, part = roll(10), nil
      if kind == 0 then part = tostring(roll(100000))
      elseif kind == 1 then part = '"the ' .. word() .. ' is here"'
      elseif kind == 2 then part = "npc_" .. roll(500)
      elseif kind <= 4 then part = SYMBOLS[roll(#SYMBOLS) + 1]
      else part = word() end
      parts[#parts + 1] = part
    end
    parts[#parts + 1] = roll(5) == 0 and "; check this later\n" or "\n"
  end
  return table.concat(parts, " ")
end

-- Tables of byte classes save a call for each byte.
local is_digit, is_letter, is_name = {}, {}, {}
for c = 0, 255 do
  is_digit[c] = c >= 48 and c <= 57
  is_letter[c] = (c >= 97 and c <= 122) or (c >= 65 and c <= 90) or c == 95
  is_name[c] = is_digit[c] or is_letter[c]
end

-- The source ends with a line break, which stops every inner loop.
local function tokenize(source)
  local tokens, count = {}, 0
  local line, at, length = 1, 1, #source
  while at <= length do
    local start, c = at, byte(source, at)
    at = at + 1
    if c == 32 then -- nothing to do
    elseif c == 10 then
      line = line + 1
    elseif is_letter[c] then
      while is_name[byte(source, at)] do at = at + 1 end
      local text = sub(source, start, at - 1)
      count = count + 1
      tokens[count] = { kind = KEYWORDS[text] or NAME, text = text, line = line }
    elseif is_digit[c] then
      while is_digit[byte(source, at)] do at = at + 1 end
      count = count + 1
      tokens[count] = { kind = NUMBER, text = sub(source, start, at - 1), line = line }
    elseif c == 34 then -- a quote
      c = byte(source, at)
      while c ~= 34 and c ~= 10 do
        at = at + 1
        c = byte(source, at)
      end
      count = count + 1
      tokens[count] = { kind = TEXT, text = sub(source, start + 1, at - 1), line = line }
      at = at + 1
    elseif c == 59 then -- a semicolon starts a comment
      while byte(source, at) ~= 10 do at = at + 1 end
    else
      if byte(source, at) == 61 then at = at + 1 end -- an equals sign
      count = count + 1
      tokens[count] = { kind = SYMBOL, text = sub(source, start, at - 1), line = line }
    end
  end
  return tokens
end

local source = generate(2000)
local count, names, sum = 0, 0, 0
for _ = 1, PASSES do
  local tokens = tokenize(source)
  count = count + #tokens
  for i = 1, #tokens do
    local token = tokens[i]
    local text = token.text
    if token.kind == NAME then names = names + 1 end
    sum = fold(sum, token.line + #text + byte(text, 1))
  end
end
print(#source)
print(count)
print(names)
print(sum)
