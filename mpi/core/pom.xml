<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.muster</groupId>
    <artifactId>muster-mpi-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>muster-mpi-core</artifactId>
  <description>What the two dialects of the package mpi share.</description>

  <dependencies>
    <dependency>
      <groupId>io.muster</groupId>
      <artifactId>muster-bootstrap</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
