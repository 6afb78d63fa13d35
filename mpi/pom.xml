<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.muster</groupId>
    <artifactId>muster-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>muster-mpi-parent</artifactId>
  <packaging>pom</packaging>
  <description>Runs programs that were written for other Java bindings of MPI.</description>

  <modules>
    <module>core</module>
    <module>mpj</module>
    <module>openmpi</module>
  </modules>
</project>
