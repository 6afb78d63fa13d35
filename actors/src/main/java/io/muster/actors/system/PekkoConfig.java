package io.muster.actors.system;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The configuration of Muster's private ActorSystems. It reads neither the host's {@code
 * application.conf} nor its {@code pekko.*} system properties.
 */
final class PekkoConfig {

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

  static Config local() {
    return with(new HashMap<>());
  }

  static Config clustered(ClusterSpec spec, int boundPort, int advertisedPort) {
    Duration silence = spec.silence();
    // Each message costs an idle JVM milliseconds, as that code never runs enough to get fast.
    Duration chatter = atMost(silence.dividedBy(5), Duration.ofSeconds(3));
    Duration leading = Duration.ofMillis(Math.min(2000, 1000 + 10L * spec.members()));
    Map<String, Object> values = new HashMap<>();
    values.put("pekko.actor.provider", "cluster");
    values.put(
        "pekko.remote.artery.canonical.hostname",
        ActorSystems.bracketed(ActorSystems.literal(spec.address())));
    values.put("pekko.remote.artery.canonical.port", advertisedPort);
    values.put("pekko.remote.artery.bind.port", boundPort);
    values.put("pekko.cluster.roles", List.of(ClusterSpec.ROLE_PREFIX + spec.index()));
    values.put("pekko.cluster.gossip-interval", chatter);
    values.put("pekko.cluster.leader-actions-interval", leading);
    values.put("pekko.cluster.failure-detector.heartbeat-interval", chatter);
    values.put(
        "pekko.cluster.failure-detector.acceptable-heartbeat-pause",
        silence.multipliedBy(2).dividedBy(3));
    return with(values);
  }

  private static Config with(Map<String, Object> values) {
    String logLevel = System.getProperty(LOG_PROPERTY);
    if (logLevel != null) {
      values.put("pekko.loglevel", logLevel);
      values.put("pekko.use-slf4j", true);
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
