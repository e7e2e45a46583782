function love.conf(t)
  t.window.width, t.window.height, t.window.vsync = 800, 600, 0
  t.modules.audio, t.modules.joystick, t.modules.physics, t.modules.video = false, false, false, false
end
