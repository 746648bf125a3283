<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbatim</groupId>
    <artifactId>verbatim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>verbatim-model-tests</artifactId>
  <name>Verbatim model-tests</name>
  <description>Conformance cases, reference models and provider-neutral tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-sim</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-vbuf</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-fastpath-rdma</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-onesided</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-native</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-sim-linux</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <verbatim.provider>sim</verbatim.provider>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Gathers the jars with which scripts/test-rxe runs these tests outside Maven. -->
    <profile>
      <id>rxe</id>
      <dependencies>
        <dependency>
          <groupId>org.junit.platform</groupId>
          <artifactId>junit-platform-console</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>gather-test-jars</id>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/rxe/lib</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Gathers the jars with which scripts/fuzz-wire runs Jazzer. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>gather-fuzz-jars</id>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/fuzz/lib</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
