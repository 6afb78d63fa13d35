package io.muster.actors.system;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValueFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pekko.Version;
import org.apache.pekko.event.Logging;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of Muster's private ActorSystems. It reads neither the host's {@code
 * application.conf} nor its {@code pekko.*} system properties.
 */
public final class PekkoConfig {
  /** Names a file from {@link #save}, which spares a JVM the parsing of Pekko's defaults. */
  public static final String SAVED_PROPERTY = "io.muster.pekko-config";

  /** The path at which a clustered system's configuration has {@code muster.silence-timeout}. */
  public static final String SILENCE = "muster-silence-timeout";

  /** Set to a level such as DEBUG, it sends Pekko's own log to SLF4J. */
  private static final String LOG_PROPERTY = "io.muster.pekko-log";

  private static final String DEPLOYMENT = "pekko.actor.deployment";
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

  private static @Nullable Config unresolved;
  private static @Nullable Config parsed;

  private static final List<String> ARTIFACTS =
      List.of(
          "pekko-cluster-typed",
          "pekko-distributed-data",
          "pekko-cluster-tools",
          "pekko-cluster",
          "pekko-coordination",
          "pekko-remote",
          "pekko-stream",
          "ssl-config-core",
          "pekko-actor-typed",
          "pekko-actor");

  private PekkoConfig() {}

  /** Writes the fixed part of the configuration, resolved, for JVMs that run from the same jars. */
  public static void save(Path file) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      // The copy has none of the comments.
      out.writeObject(ConfigValueFactory.fromMap(parseLocal().root().unwrapped()));
    }
  }

  static Config local() {
    String saved = System.getProperty(SAVED_PROPERTY);
    if (saved == null) {
      return logging(parsedOnce());
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(Files.readAllBytes(Path.of(saved))))) {
      // The file is Muster's own, so the program's filter is not meant for it.
      in.setObjectInputFilter(any -> ObjectInputFilter.Status.ALLOWED);
      return logging(((ConfigObject) in.readObject()).toConfig());
    } catch (IOException | ClassNotFoundException e) {
      // Another launch has pruned the cache since this job began.
      return logging(parsedOnce());
    }
  }

  /** Parsing is most of what a second node in this JVM would cost to start. */
  private static synchronized Config parsedOnce() {
    if (parsed == null) {
      parsed = parseLocal();
    }
    return parsed;
  }

  /**
   * Leaves out what only remoting reads, and the routers of Pekko's name service, which are slow to
   * set up.
   */
  private static Config parseLocal() {
    Config config = resolve(Map.of());
    for (String unused :
        List.of("remote", "cluster", "stream", "ssl-config", "io", "coordination")) {
      config = config.withoutPath("pekko." + unused);
    }
    return config
        .withoutPath("ssl-config")
        .withValue(
            "pekko.scheduler.implementation",
            ConfigValueFactory.fromAnyRef(DeadlineScheduler.class.getName()))
        .withValue(DEPLOYMENT, config.getObject(DEPLOYMENT).withOnlyKey("default"));
  }

  static Config clustered(ClusterSpec spec, int boundPort, int advertisedPort) {
    Duration silence = spec.silence();
    // Gossip and heartbeats are kept rare. Each message costs an idle JVM milliseconds, because
    // that code never runs often enough to be compiled.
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
    values.put(
        "pekko.cluster.unreachable-nodes-reaper-interval",
        Duration.ofMillis(Math.max(50, Math.min(500, silence.toMillis() / 30))));
    values.put(SILENCE, silence);
    if (spec.resolves()) {
      values.put(
          "pekko.cluster.downing-provider-class", "io.muster.actors.membership.MajorityDowning");
    }
    return logging(resolve(values));
  }

  private static Config logging(Config config) {
    String level = System.getProperty(LOG_PROPERTY);
    return level == null
        ? config
        : ConfigFactory.parseMap(
                Map.of(
                    "pekko.loglevel",
                    level,
                    "pekko.use-slf4j",
                    true,
                    "pekko.loggers",
                    List.of(Logging.DefaultLogger.class.getName())))
            .withFallback(config);
  }

  private static Config resolve(Map<String, Object> values) {
    return withoutForeignSerializers(
        ConfigFactory.parseMap(values).withFallback(unresolvedOnce()).resolve());
  }

  /** A node's two systems share one reading of the files. */
  private static synchronized Config unresolvedOnce() {
    if (unresolved == null) {
      unresolved =
          ConfigFactory.parseResources(PekkoConfig.class, "pekko.conf")
              .withFallback(defaults(PekkoConfig.class.getClassLoader()));
    }
    return unresolved;
  }

  /**
   * Each of Pekko's jars has a {@code reference.conf}. Shading keeps just one unless told to join
   * them, and the copies that the build has made then stand in for the rest.
   */
  private static Config defaults(ClassLoader loader) {
    Config found = ConfigFactory.parseResources(loader, "reference.conf");
    if (!found.hasPath("pekko.actor.creation-timeout")
        || !found.hasPath("pekko.cluster.gossip-interval")) {
      for (String artifact : ARTIFACTS) {
        found =
            found.withFallback(
                ConfigFactory.parseResources(
                    PekkoConfig.class, "defaults/" + artifact + "_2.13-jar/reference.conf"));
      }
    }
    return found.withValue("pekko.version", ConfigValueFactory.fromAnyRef(Version.current()));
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
