-- The jobs of assets.chasm that have a counterpart here.
local function read(name)
  local file = assert(io.open(name, "rb"))
  local contents = file:read("*a")
  file:close()
  return love.filesystem.newFileData(contents, name)
end
local jobs = {}

function jobs.png(n)
  local image = love.image.newImageData(read(n .. ".png"))
  local pixels = image:getWidth() * image:getHeight()
  image:release()
  return pixels
end

function jobs.wav(n)
  love.sound.newSoundData(read(n .. ".wav")):release()
  return n
end

return jobs
