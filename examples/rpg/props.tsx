<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="props" tilewidth="48" tileheight="48" tilecount="8" columns="8" objectalignment="bottom">
 <image source="props.png" width="384" height="48"/>
 <tile id="0" type="oak">
  <objectgroup draworder="index">
   <object id="1" x="19" y="41" width="10" height="7"><ellipse/></object>
  </objectgroup>
 </tile>
 <tile id="1" type="fir">
  <objectgroup draworder="index">
   <object id="1" x="19" y="41" width="10" height="7"><ellipse/></object>
  </objectgroup>
 </tile>
 <tile id="2" type="cottage">
  <objectgroup draworder="index">
   <object id="1" x="3" y="30" width="42" height="18"/>
  </objectgroup>
 </tile>
 <tile id="3" type="boulder">
  <objectgroup draworder="index">
   <object id="1" x="16" y="38" width="16" height="10"><ellipse/></object>
  </objectgroup>
 </tile>
 <tile id="4" type="stalagmite">
  <objectgroup draworder="index">
   <object id="1" x="17" y="39" width="14" height="9"><ellipse/></object>
  </objectgroup>
 </tile>
 <tile id="5" type="mouth">
  <objectgroup draworder="index">
   <object id="1" x="0" y="30" width="16" height="18"/>
   <object id="2" x="32" y="30" width="16" height="18"/>
   <object id="3" x="16" y="28" width="16" height="8"/>
  </objectgroup>
 </tile>
 <tile id="6" type="beacon">
  <objectgroup draworder="index">
   <object id="1" x="15" y="39" width="18" height="9"/>
  </objectgroup>
 </tile>
 <tile id="7" type="brazier">
  <objectgroup draworder="index">
   <object id="1" x="20" y="42" width="8" height="6"><ellipse/></object>
  </objectgroup>
 </tile>
</tileset>
