<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>samovar.services</groupId>
  <artifactId>hudi</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.hudi</groupId><artifactId>hudi-spark3.5-bundle_2.12</artifactId><version>1.2.0</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <!-- For HiveServer2: the bundle expects Spark's copy. -->
    <dependency><groupId>com.esotericsoftware</groupId><artifactId>kryo-shaded</artifactId><version>4.0.2</version></dependency>
  </dependencies>
</project>
