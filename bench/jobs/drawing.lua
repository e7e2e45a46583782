-- The jobs of drawing.chasm that have a counterpart here.
local g = love.graphics
local sprite, font = g.newImage(love.image.newImageData(16, 16)), g.setNewFont(14)
g.setLineStyle("rough")
g.setLineWidth(2)
local jobs = {}

function jobs.rectangles(n)
  for i = 0, n - 1 do g.rectangle("fill", i % 780, i % 577, 16, 16) end
  g.flushBatch()
  return n
end

function jobs.outlines(n)
  for i = 0, n - 1 do g.rectangle("line", i % 780, i % 577, 16, 16) end
  g.flushBatch()
  return n
end

function jobs.rounded_rectangles(n)
  for i = 0, n - 1 do g.rectangle("fill", i % 700, i % 557, 80, 32, 8) end
  g.flushBatch()
  return n
end

function jobs.circles(n)
  for i = 0, n - 1 do g.circle("fill", i % 780, i % 577, 12) end
  g.flushBatch()
  return n
end

function jobs.lines(n)
  for i = 0, n - 1 do g.line(i % 780, i % 577, 400, 300) end
  g.flushBatch()
  return n
end

function jobs.turned_sprites(n)
  for i = 0, n - 1 do g.draw(sprite, i % 780, i % 577, math.rad(i), 2, 2, 8, 8) end
  g.flushBatch()
  return n
end

function jobs.text(n)
  for i = 0, n - 1 do g.print("Score: " .. i, i % 700, i % 577) end
  g.flushBatch()
  return n
end

function jobs.cyrillic_text(n)
  for i = 0, n - 1 do g.print("Очки игрока: " .. i, i % 700, i % 577) end
  g.flushBatch()
  return n
end

function jobs.measured_text(n)
  for i = 0, n - 1 do font:getWidth("Score: " .. i) end
  g.flushBatch()
  return n
end

return jobs
