<?xml version="1.0" encoding="UTF-8"?>
<tileset name="tiles" tilewidth="8" tileheight="8">
 <image source="..\art\tiles.png"/>
 <tile id="1" type="coin">
  <properties>
   <property name="worth" type="int" value="5"/>
   <property name="shiny" type="bool" value="true"/>
   <property name="sound" type="file" value="../ding.wav"/>
  </properties>
 </tile>
</tileset>
