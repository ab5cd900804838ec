<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>forge</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${checkout}</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>REFERENCE.md</include>
        <include>metadata.json</include>
        <include>hiera.yaml</include>
        <include>data/**</include>
        <include>functions/**</include>
        <include>lib/**</include>
        <include>manifests/**</include>
        <include>tasks/**</include>
        <include>templates/**</include>
        <include>types/**</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
