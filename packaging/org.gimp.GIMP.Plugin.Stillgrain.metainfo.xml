<?xml version="1.0" encoding="UTF-8"?>
<component type="addon">
  <id>org.gimp.GIMP.Plugin.Stillgrain</id>
  <extends>org.gimp.GIMP</extends>
  <name>Stillgrain</name>
  <summary>Measure the noise of a photo and remove it</summary>
  <description>
    <p>
      Stillgrain denoises photos in GIMP 3 with nothing to set: with a noise-adaptive network, or with
      BM3D, non-local means or DnCNN. It works at any precision, can stay editable on a layer, and
      denoises whole folders. It uses a graphics card where there is one, and otherwise the CPU.
    </p>
  </description>
  <developer>
    <name>The Stillgrain project</name>
  </developer>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <keywords>
    <keyword>denoise</keyword>
    <keyword>noise reduction</keyword>
    <keyword>photo</keyword>
  </keywords>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
