<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.muster</groupId>
    <artifactId>muster-mpi-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>muster-openmpi</artifactId>
  <description>The package mpi of Open MPI 5's Java bindings, on Muster.</description>

  <dependencies>
    <dependency>
      <groupId>io.muster</groupId>
      <artifactId>muster-mpi-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
