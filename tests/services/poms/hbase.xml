<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>samovar.services</groupId>
  <artifactId>hbase</artifactId>
  <version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.hbase</groupId><artifactId>hbase-mapreduce</artifactId><version>2.6.1-hadoop3</version></dependency>
    <!-- ImportTsv runs in this module's job runner, which must be of the Hadoop that HBase depends on. -->
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-client-common</artifactId><version>3.3.5</version></dependency>
  </dependencies>
</project>
