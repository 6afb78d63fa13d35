<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.muster</groupId>
  <artifactId>muster-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Muster</name>
  <description>Ranks, messages, collectives, windows, tasks and barriers for JVM programs.</description>

  <modules>
    <module>runtime</module>
    <module>actors</module>
    <module>bootstrap</module>
    <module>mpi</module>
    <module>examples</module>
    <module>src-test/testkit</module>
    <module>src-test</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <micrometer.version>1.16.9</micrometer.version>
    <pekko.version>1.7.0</pekko.version>
    <slf4j.version>2.0.17</slf4j.version>
    <!-- The tests with these tags need root, other software or much time, so they run only when
         asked for. Add any new tag here, and its command to docs/development.md. -->
    <tags.onRequest>soak,hosts,numpy,slurm,browser</tags.onRequest>
    <!-- The profiles `slow` and `release` add the tests tagged `slow`. -->
    <excludedGroups>slow,${tags.onRequest}</excludedGroups>
    <!-- The console gets each module's total and its failures. Stack traces, and all that the tests
         print, are in that module's target/surefire-reports. -->
    <surefire.printSummary>false</surefire.printSummary>
    <maven.test.redirectTestOutputToFile>true</maven.test.redirectTestOutputToFile>
    <errorprone>-Xplugin:ErrorProne -Xep:ArrayRecordComponent:OFF -Xep:EnumOrdinal:OFF -Xep:ThreadPriorityCheck:OFF</errorprone>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>com.esotericsoftware</groupId>
        <artifactId>kryo</artifactId>
        <version>5.7.1</version>
      </dependency>
      <!-- This and the next two are the versions that Pekko brings. -->
      <dependency>
        <groupId>com.typesafe</groupId>
        <artifactId>config</artifactId>
        <version>1.4.9</version>
      </dependency>
      <dependency>
        <groupId>org.scala-lang</groupId>
        <artifactId>scala-library</artifactId>
        <version>2.13.18</version>
      </dependency>
      <dependency>
        <groupId>org.agrona</groupId>
        <artifactId>agrona</artifactId>
        <version>1.22.0</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <compilerArgs>
            <!-- Linking a concatenation costs milliseconds, at start-up and in a first recovery. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <trimStackTrace>false</trimStackTrace>
          <properties>
            <configurationParameters>
              junit.jupiter.execution.timeout.default = 3 m
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- On unless -Dquick is given, which the `muster` script does. -->
    <profile>
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <failOnWarning>true</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all,-processing,-serial,-try,-path</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.13.2</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:DefaultLocale:ERROR -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.muster,mpi</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=io.muster,mpi</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.8.1</version>
            <executions>
              <!-- Every library that a module imports is declared in its own POM. -->
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>analyze-only</goal>
                </goals>
                <configuration>
                  <failOnWarning>true</failOnWarning>
                  <ignoredUnusedDeclaredDependencies>*</ignoredUnusedDeclaredDependencies>
                  <ignoredNonTestScopedDependencies>*</ignoredNonTestScopedDependencies>
                  <!-- Muster's own modules, and the parts of JUnit, come as a whole. -->
                  <ignoredUsedUndeclaredDependencies>io.muster,org.junit.*,org.opentest4j</ignoredUsedUndeclaredDependencies>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.5.1</version>
            <configuration>
              <java>
                <googleJavaFormat>
                  <version>1.28.0</version>
                </googleJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Source jars, and Javadoc jars of the public packages. -->
    <profile>
      <id>release</id>
      <properties>
        <excludedGroups>${tags.onRequest}</excludedGroups>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.3.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.11.2</version>
            <configuration>
              <sourceFileIncludes>
                <sourceFileInclude>io/muster/*.java</sourceFileInclude>
                <sourceFileInclude>io/muster/bootstrap/*.java</sourceFileInclude>
                <sourceFileInclude>io/muster/testkit/*.java</sourceFileInclude>
              </sourceFileIncludes>
              <doclint>all,-missing</doclint>
              <failOnWarnings>true</failOnWarnings>
              <detectOfflineLinks>false</detectOfflineLinks>
              <quiet>true</quiet>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The slow tests too, without the release's jars. -->
    <profile>
      <id>slow</id>
      <properties>
        <excludedGroups>${tags.onRequest}</excludedGroups>
      </properties>
    </profile>
  </profiles>
</project>
