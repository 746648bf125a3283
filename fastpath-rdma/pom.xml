<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbatim</groupId>
    <artifactId>verbatim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>verbatim-fastpath-rdma</artifactId>
  <name>Verbatim fastpath-rdma</name>
  <description>Endpoints and ordered message channels over RDMA.</description>

  <properties>
    <!-- The tests that count allocated bytes must not pass only because the compiler has removed an allocation. -->
    <test.jvm.flags>-XX:-DoEscapeAnalysis</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-vbuf</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-sim</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
