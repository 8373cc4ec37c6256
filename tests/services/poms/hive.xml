<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>samovar.services</groupId>
  <artifactId>hive</artifactId>
  <version>1</version>
  <properties>
    <!-- The last release with the old Thrift calls (get_table) that Spark and Iceberg use. -->
    <hive>4.0.0</hive>
    <hadoop>3.3.6</hadoop>
    <tez>0.10.3</tez>
    <aws>1.12.797</aws>
  </properties>
  <dependencies>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client</artifactId><version>${hadoop}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-hdfs</artifactId><version>${hadoop}</version></dependency>
    <dependency><groupId>org.apache.hive</groupId><artifactId>hive-exec</artifactId><version>${hive}</version></dependency>
    <dependency><groupId>org.apache.hive</groupId><artifactId>hive-standalone-metastore-server</artifactId><version>${hive}</version></dependency>
    <dependency>
      <groupId>org.apache.hive</groupId><artifactId>hive-jdbc</artifactId><version>${hive}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hive</groupId><artifactId>hive-service</artifactId><version>${hive}</version>
      <exclusions>
        <!-- SAML needs jars that are not in Maven Central. -->
        <exclusion><groupId>org.pac4j</groupId><artifactId>pac4j-saml-opensamlv3</artifactId></exclusion>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>org.apache.tez</groupId><artifactId>tez-dag</artifactId><version>${tez}</version></dependency>
    <dependency><groupId>org.apache.tez</groupId><artifactId>tez-mapreduce</artifactId><version>${tez}</version></dependency>
    <!-- For s3a://. The two parts of the SDK that it needs are far smaller than the bundle that it asks for. -->
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-aws</artifactId><version>${hadoop}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>com.amazonaws</groupId><artifactId>aws-java-sdk-s3</artifactId><version>${aws}</version></dependency>
    <dependency><groupId>com.amazonaws</groupId><artifactId>aws-java-sdk-sts</artifactId><version>${aws}</version></dependency>
    <dependency>
      <!-- Only for the schema script, which no jar has. -->
      <groupId>org.apache.hive</groupId><artifactId>hive-standalone-metastore-server</artifactId><version>${hive}</version>
      <classifier>bin</classifier><type>tar.gz</type>
    </dependency>
  </dependencies>
</project>
