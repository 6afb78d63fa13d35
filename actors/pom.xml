<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.muster</groupId>
    <artifactId>muster-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>muster-actors</artifactId>
  <description>The actors that host the protocols, and the links they own.</description>

  <dependencies>
    <dependency>
      <groupId>io.muster</groupId>
      <artifactId>muster-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- With pekko-actor-typed but not this, a host's own classic cluster would fail to start. -->
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-cluster-typed_2.13</artifactId>
      <version>${pekko.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.lmdbjava</groupId>
          <artifactId>lmdbjava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-testkit-typed_2.13</artifactId>
      <version>${pekko.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
