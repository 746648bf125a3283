<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbatim</groupId>
    <artifactId>verbatim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>verbatim-verbs-sim</artifactId>
  <name>Verbatim verbs-sim</name>
  <description>Deterministic simulated hosts, HCAs and fabric.</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-spi</artifactId>
    </dependency>
    <!-- For @SimulationTest and the arbitraries only: tests that use them bring their own. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik-api</artifactId>
      <version>1.9.3</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <excludes>
          <exclude>**/release.txt</exclude>
        </excludes>
      </resource>
      <!-- Replay tokens carry the version. -->
      <resource>
        <directory>src/main/resources</directory>
        <includes>
          <include>**/release.txt</include>
        </includes>
        <filtering>true</filtering>
      </resource>
    </resources>
  </build>
</project>
