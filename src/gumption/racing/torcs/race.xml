<?xml version="1.0" encoding="UTF-8"?>
<params name="Practice">
  <section name="Header"><attstr name="name" val="Practice"/></section>
  <section name="Tracks">
    <section name="1">
      <attstr name="name" val="{{ track }}"/>
      <attstr name="category" val="{{ category }}"/>
    </section>
  </section>
  <section name="Races"><section name="1"><attstr name="name" val="Practice"/></section></section>
  <section name="Practice">
    <attstr name="type" val="practice"/>
    <attstr name="starting order" val="drivers list"/>
    <attnum name="laps" val="{{ laps }}"/>
    <section name="Starting Grid">
      <attnum name="rows" val="1"/>
      <attnum name="distance to start" val="100"/>
      <attnum name="initial height" val="0.2"/>
    </section>
  </section>
  <section name="Drivers">
    <section name="1">
      <attstr name="module" val="scr_server"/>
      <attnum name="idx" val="{{ index }}"/>
    </section>
  </section>
</params>
