<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="figures" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="figures.png" width="128" height="64"/>
 <tile id="6" type="slime"/>
 <tile id="7" type="king"/>
 <tile id="8" type="bat"/>
 <tile id="10" type="archer"/>
 <tile id="12" type="elder"/>
 <tile id="13" type="fisher"/>
 <tile id="14" type="pedlar"/>
 <tile id="15" type="potion"/>
 <tile id="16" type="coin"/>
 <tile id="22" type="chest"/>
 <tile id="24" type="gate"/>
 <tile id="25" type="rubble"/>
 <tile id="26" type="bush"/>
</tileset>
