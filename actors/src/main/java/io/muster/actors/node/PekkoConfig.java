package io.muster.actors.node;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import io.muster.actors.membership.Contact;
import io.muster.runtime.settings.Setting;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pekko.actor.Address;

/**
 * The configuration of a node's private ActorSystem. It reads neither the host's {@code
 * application.conf} nor its {@code pekko.*} system properties.
 */
public final class PekkoConfig {
  public static final String ROLE_PREFIX = "jvm-";
  static final String SYSTEM_NAME = "muster";

  /** Set to a level such as DEBUG, it sends Pekko's own log to SLF4J. */
  private static final String LOG_PROPERTY = "io.muster.pekko-log";

  private static final String SERIALIZERS = "pekko.actor.serializers";
  private static final String BINDINGS = "pekko.actor.serialization-bindings";
  private static final List<String> OWN_SERIALIZERS =
      List.of(
          "muster-segment",
          "java",
          "bytes",
          "primitive-long",
          "primitive-int",
          "primitive-string",
          "primitive-bytestring",
          "primitive-boolean",
          "pekko-containers",
          "pekko-misc",
          "artery",
          "pekko-system-msg",
          "pekko-cluster");

  private PekkoConfig() {}

  public static Address addressOf(Contact contact) {
    return new Address("pekko", SYSTEM_NAME, bracketed(contact.address()), contact.clusterPort());
  }

  static String literal(InetAddress address) {
    String text = address.getHostAddress();
    return address instanceof Inet6Address && text.contains("%")
        ? text.substring(0, text.indexOf('%'))
        : text;
  }

  private static String bracketed(String address) {
    return address.contains(":") ? "[" + address + "]" : address;
  }

  /** The ports are 0 unless peers dial another port than the one bound. */
  static Config of(NodeSpec spec, int boundPort, int advertisedPort) {
    Map<String, Object> values = new HashMap<>();
    String logLevel = System.getProperty(LOG_PROPERTY);
    if (logLevel != null) {
      values.put("pekko.loglevel", logLevel);
      values.put("pekko.use-slf4j", true);
    }
    NodeSpec.Peering peering = spec.peering();
    if (peering != null) {
      Duration silence = spec.settings().duration(Setting.SILENCE_TIMEOUT);
      // Each message costs an idle JVM milliseconds, as that code never runs enough to get fast.
      Duration chatter = atMost(silence.dividedBy(5), Duration.ofSeconds(3));
      Duration leading = Duration.ofMillis(Math.min(2000, 1000 + 10L * peering.jvms()));
      values.put("pekko.actor.provider", "cluster");
      values.put("pekko.remote.artery.canonical.hostname", bracketed(literal(peering.address())));
      values.put("pekko.remote.artery.canonical.port", advertisedPort);
      values.put("pekko.remote.artery.bind.port", boundPort);
      values.put("pekko.cluster.roles", List.of(ROLE_PREFIX + spec.jvm()));
      values.put("pekko.cluster.gossip-interval", chatter);
      values.put("pekko.cluster.leader-actions-interval", leading);
      values.put("pekko.cluster.failure-detector.heartbeat-interval", chatter);
      values.put(
          "pekko.cluster.failure-detector.acceptable-heartbeat-pause",
          silence.multipliedBy(2).dividedBy(3));
      values.put("muster-downing.stable-after", silence.dividedBy(5));
    }
    ClassLoader loader = PekkoConfig.class.getClassLoader();
    Config config =
        ConfigFactory.parseMap(values)
            .withFallback(ConfigFactory.parseResources(PekkoConfig.class, "pekko.conf"))
            .withFallback(ConfigFactory.defaultReferenceUnresolved(loader))
            .resolve();
    return withoutForeignSerializers(config);
  }

  /** Any library on the class path may declare serializers, all of which Pekko would load. */
  private static Config withoutForeignSerializers(Config config) {
    Map<String, Object> serializers = config.getObject(SERIALIZERS).unwrapped();
    serializers.keySet().retainAll(OWN_SERIALIZERS);
    Map<String, Object> bindings = config.getObject(BINDINGS).unwrapped();
    bindings.values().retainAll(serializers.keySet());
    return config
        .withValue(SERIALIZERS, ConfigValueFactory.fromMap(serializers))
        .withValue(BINDINGS, ConfigValueFactory.fromMap(bindings));
  }

  private static Duration atMost(Duration value, Duration limit) {
    return value.compareTo(limit) < 0 ? value : limit;
  }
}
