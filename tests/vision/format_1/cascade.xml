<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>16</height>
  <width>16</width>
  <stageParams><maxWeakCount>4</maxWeakCount></stageParams>
  <featureParams><maxCatCount>0</maxCatCount></featureParams>
  <stageNum>4</stageNum>
  <stages>
    <_>
      <maxWeakCount>1</maxWeakCount>
      <stageThreshold>9.51119542e-01</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 0 1.04649365e-01</internalNodes>
          <leafValues>-1.00000012e+00 9.51219559e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>2</maxWeakCount>
      <stageThreshold>-7.74178356e-02</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 1 6.26425594e-02</internalNodes>
          <leafValues>-9.47368443e-01 8.57142985e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 2 -7.85381719e-03</internalNodes>
          <leafValues>8.70050609e-01 -8.81286860e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>3</maxWeakCount>
      <stageThreshold>-1.05217135e+00</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 3 -9.59047079e-02</internalNodes>
          <leafValues>6.90265536e-01 -8.96551788e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 4 -6.86955005e-02</internalNodes>
          <leafValues>6.84154093e-01 -9.17978466e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 5 7.69438967e-03</internalNodes>
          <leafValues>-7.15929985e-01 7.62458920e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>4</maxWeakCount>
      <stageThreshold>-5.31933367e-01</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 6 -6.12721145e-02</internalNodes>
          <leafValues>5.77689290e-01 -9.73154366e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 7 2.07772270e-01</internalNodes>
          <leafValues>-7.30004489e-01 8.58246028e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 8 -3.38571072e-02</internalNodes>
          <leafValues>5.92264771e-01 -9.57152307e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 9 3.28943655e-02</internalNodes>
          <leafValues>-8.99329185e-01 5.79060733e-01</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_><rects><_>4 5 8 6 -1</_><_>4 7 8 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>2 12 12 4 -1</_><_>2 14 12 2 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>9 0 1 4 -1</_><_>9 2 1 2 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>4 1 8 6 -1</_><_>4 3 8 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>0 7 8 6 -1</_><_>0 7 4 3 2</_><_>4 10 4 3 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>13 1 2 6 -1</_><_>13 1 1 3 2</_><_>14 4 1 3 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>1 12 15 2 -1</_><_>6 12 5 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>3 5 9 6 -1</_><_>3 7 9 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>0 3 15 1 -1</_><_>5 3 5 1 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>2 12 7 4 -1</_><_>2 14 7 2 2</_></rects><tilted>0</tilted></_></features>
</cascade>
</opencv_storage>
