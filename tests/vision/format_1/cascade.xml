<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>16</height>
  <width>16</width>
  <stageParams><maxWeakCount>2</maxWeakCount></stageParams>
  <featureParams><maxCatCount>0</maxCatCount></featureParams>
  <stageNum>4</stageNum>
  <stages>
    <_>
      <maxWeakCount>1</maxWeakCount>
      <stageThreshold>9.51119542e-01</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 0 1.01044297e-01</internalNodes>
          <leafValues>-1.00000012e+00 9.51219559e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>2</maxWeakCount>
      <stageThreshold>-7.12519139e-02</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 1 5.31662554e-02</internalNodes>
          <leafValues>-9.45355296e-01 7.97235131e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 2 -8.99656564e-02</internalNodes>
          <leafValues>8.74203384e-01 -8.64693642e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>2</maxWeakCount>
      <stageThreshold>-2.27054700e-01</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 3 -3.07150707e-02</internalNodes>
          <leafValues>7.41935492e-01 -8.79781485e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 4 -8.86932611e-02</internalNodes>
          <leafValues>6.52826786e-01 -9.30920660e-01</leafValues></_></weakClassifiers></_>
    <_>
      <maxWeakCount>2</maxWeakCount>
      <stageThreshold>-1.44908592e-01</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 5 2.16919675e-01</internalNodes>
          <leafValues>-7.05069184e-01 8.36065650e-01</leafValues></_>
        <_>
          <internalNodes>0 -1 6 -3.22997794e-02</internalNodes>
          <leafValues>5.80972075e-01 -9.80874240e-01</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_><rects><_>4 5 8 6 -1</_><_>4 7 8 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>3 12 11 4 -1</_><_>3 14 11 2 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>4 1 7 6 -1</_><_>4 3 7 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>7 0 4 4 -1</_><_>7 2 4 2 2</_></rects><tilted>0</tilted></_>
    <_><rects><_>1 11 15 3 -1</_><_>6 11 5 3 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>3 5 10 6 -1</_><_>3 7 10 2 3</_></rects><tilted>0</tilted></_>
    <_><rects><_>0 3 15 1 -1</_><_>5 3 5 1 3</_></rects><tilted>0</tilted></_></features>
</cascade>
</opencv_storage>
