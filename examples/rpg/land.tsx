<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="land" tilewidth="16" tileheight="16" tilecount="64" columns="16">
 <image source="land.png" width="256" height="64"/>
 <tile id="0">
  <properties>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="15">
  <properties>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="17">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 4,0 0,4"/></object>
  </objectgroup>
 </tile>
 <tile id="18">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 12,0 16,4"/></object>
  </objectgroup>
 </tile>
 <tile id="19">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="20">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,16 4,16 0,12"/></object>
  </objectgroup>
 </tile>
 <tile id="21">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="4" height="16"/>
  </objectgroup>
 </tile>
 <tile id="22">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 12,0 16,4"/></object>
   <object id="2" x="0" y="0"><polygon points="0,16 4,16 0,12"/></object>
  </objectgroup>
 </tile>
 <tile id="23">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 16,0 16,4 8,8 4,16 0,16"/></object>
  </objectgroup>
 </tile>
 <tile id="24">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,16 12,16 16,12"/></object>
  </objectgroup>
 </tile>
 <tile id="25">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 4,0 0,4"/></object>
   <object id="2" x="0" y="0"><polygon points="16,16 12,16 16,12"/></object>
  </objectgroup>
 </tile>
 <tile id="26">
  <objectgroup draworder="index">
   <object id="1" x="12" y="0" width="4" height="16"/>
  </objectgroup>
 </tile>
 <tile id="27">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 0,0 0,4 8,8 12,16 16,16"/></object>
  </objectgroup>
 </tile>
 <tile id="28">
  <objectgroup draworder="index">
   <object id="1" x="0" y="12" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="29">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,16 16,16 16,12 8,8 4,0 0,0"/></object>
  </objectgroup>
 </tile>
 <tile id="30">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,16 0,16 0,12 8,8 12,0 16,0"/></object>
  </objectgroup>
 </tile>
 <tile id="32">
  <properties>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="33">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 4,0 0,4"/></object>
  </objectgroup>
 </tile>
 <tile id="34">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 12,0 16,4"/></object>
  </objectgroup>
 </tile>
 <tile id="35">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="36">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,16 4,16 0,12"/></object>
  </objectgroup>
 </tile>
 <tile id="37">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="4" height="16"/>
  </objectgroup>
 </tile>
 <tile id="38">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 12,0 16,4"/></object>
   <object id="2" x="0" y="0"><polygon points="0,16 4,16 0,12"/></object>
  </objectgroup>
 </tile>
 <tile id="39">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 16,0 16,4 8,8 4,16 0,16"/></object>
  </objectgroup>
 </tile>
 <tile id="40">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,16 12,16 16,12"/></object>
  </objectgroup>
 </tile>
 <tile id="41">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,0 4,0 0,4"/></object>
   <object id="2" x="0" y="0"><polygon points="16,16 12,16 16,12"/></object>
  </objectgroup>
 </tile>
 <tile id="42">
  <objectgroup draworder="index">
   <object id="1" x="12" y="0" width="4" height="16"/>
  </objectgroup>
 </tile>
 <tile id="43">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,0 0,0 0,4 8,8 12,16 16,16"/></object>
  </objectgroup>
 </tile>
 <tile id="44">
  <objectgroup draworder="index">
   <object id="1" x="0" y="12" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="45">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="0,16 16,16 16,12 8,8 4,0 0,0"/></object>
  </objectgroup>
 </tile>
 <tile id="46">
  <objectgroup draworder="index">
   <object id="1" x="0" y="0"><polygon points="16,16 0,16 0,12 8,8 12,0 16,0"/></object>
  </objectgroup>
 </tile>
 <tile id="48" probability="0.15"/>
 <tile id="49" probability="0.15"/>
 <tile id="50" probability="0.03"/>
 <tile id="51" probability="0.03"/>
 <tile id="52" probability="0.04"/>
 <tile id="53" probability="0.06"/>
 <tile id="54" probability="0.015"/>
 <tile id="55" probability="1"/>
 <wangsets>
  <wangset name="Valley" type="corner" tile="0">
   <wangcolor name="Grass" color="#5fb552" tile="0" probability="1"/>
   <wangcolor name="Path" color="#c58c55" tile="15" probability="1"/>
   <wangcolor name="Water" color="#3f94d8" tile="31" probability="1"/>
   <wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="1" wangid="0,1,0,1,0,1,0,2"/>
   <wangtile tileid="2" wangid="0,2,0,1,0,1,0,1"/>
   <wangtile tileid="3" wangid="0,2,0,1,0,1,0,2"/>
   <wangtile tileid="4" wangid="0,1,0,1,0,2,0,1"/>
   <wangtile tileid="5" wangid="0,1,0,1,0,2,0,2"/>
   <wangtile tileid="6" wangid="0,2,0,1,0,2,0,1"/>
   <wangtile tileid="7" wangid="0,2,0,1,0,2,0,2"/>
   <wangtile tileid="8" wangid="0,1,0,2,0,1,0,1"/>
   <wangtile tileid="9" wangid="0,1,0,2,0,1,0,2"/>
   <wangtile tileid="10" wangid="0,2,0,2,0,1,0,1"/>
   <wangtile tileid="11" wangid="0,2,0,2,0,1,0,2"/>
   <wangtile tileid="12" wangid="0,1,0,2,0,2,0,1"/>
   <wangtile tileid="13" wangid="0,1,0,2,0,2,0,2"/>
   <wangtile tileid="14" wangid="0,2,0,2,0,2,0,1"/>
   <wangtile tileid="15" wangid="0,2,0,2,0,2,0,2"/>
   <wangtile tileid="17" wangid="0,1,0,1,0,1,0,3"/>
   <wangtile tileid="18" wangid="0,3,0,1,0,1,0,1"/>
   <wangtile tileid="19" wangid="0,3,0,1,0,1,0,3"/>
   <wangtile tileid="20" wangid="0,1,0,1,0,3,0,1"/>
   <wangtile tileid="21" wangid="0,1,0,1,0,3,0,3"/>
   <wangtile tileid="22" wangid="0,3,0,1,0,3,0,1"/>
   <wangtile tileid="23" wangid="0,3,0,1,0,3,0,3"/>
   <wangtile tileid="24" wangid="0,1,0,3,0,1,0,1"/>
   <wangtile tileid="25" wangid="0,1,0,3,0,1,0,3"/>
   <wangtile tileid="26" wangid="0,3,0,3,0,1,0,1"/>
   <wangtile tileid="27" wangid="0,3,0,3,0,1,0,3"/>
   <wangtile tileid="28" wangid="0,1,0,3,0,3,0,1"/>
   <wangtile tileid="29" wangid="0,1,0,3,0,3,0,3"/>
   <wangtile tileid="30" wangid="0,3,0,3,0,3,0,1"/>
   <wangtile tileid="31" wangid="0,3,0,3,0,3,0,3"/>
   <wangtile tileid="48" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="49" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="50" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="51" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="55" wangid="0,3,0,3,0,3,0,3"/>
  </wangset>
  <wangset name="Cave" type="corner" tile="32">
   <wangcolor name="Floor" color="#6f6c93" tile="32" probability="1"/>
   <wangcolor name="Rock" color="#4b3038" tile="47" probability="1"/>
   <wangtile tileid="32" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="33" wangid="0,1,0,1,0,1,0,2"/>
   <wangtile tileid="34" wangid="0,2,0,1,0,1,0,1"/>
   <wangtile tileid="35" wangid="0,2,0,1,0,1,0,2"/>
   <wangtile tileid="36" wangid="0,1,0,1,0,2,0,1"/>
   <wangtile tileid="37" wangid="0,1,0,1,0,2,0,2"/>
   <wangtile tileid="38" wangid="0,2,0,1,0,2,0,1"/>
   <wangtile tileid="39" wangid="0,2,0,1,0,2,0,2"/>
   <wangtile tileid="40" wangid="0,1,0,2,0,1,0,1"/>
   <wangtile tileid="41" wangid="0,1,0,2,0,1,0,2"/>
   <wangtile tileid="42" wangid="0,2,0,2,0,1,0,1"/>
   <wangtile tileid="43" wangid="0,2,0,2,0,1,0,2"/>
   <wangtile tileid="44" wangid="0,1,0,2,0,2,0,1"/>
   <wangtile tileid="45" wangid="0,1,0,2,0,2,0,2"/>
   <wangtile tileid="46" wangid="0,2,0,2,0,2,0,1"/>
   <wangtile tileid="47" wangid="0,2,0,2,0,2,0,2"/>
   <wangtile tileid="52" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="53" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="54" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
 </wangsets>
</tileset>
