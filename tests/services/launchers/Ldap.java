import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import java.net.InetAddress;

/** Ldap PORT BASE USER PASSWORD: a directory with one user, uid=USER,BASE. */
public class Ldap {
  public static void main(String[] args) throws Exception {
    var config = new InMemoryDirectoryServerConfig(args[1]);
    config.setSchema(null);
    config.setListenerConfigs(InMemoryListenerConfig.createLDAPConfig("ldap", InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]), null));
    var server = new InMemoryDirectoryServer(config);
    server.add("dn: " + args[1], "objectClass: domain");
    server.add("dn: uid=" + args[2] + "," + args[1], "objectClass: inetOrgPerson", "uid: " + args[2], "userPassword: " + args[3]);
    server.startListening();
  }
}
