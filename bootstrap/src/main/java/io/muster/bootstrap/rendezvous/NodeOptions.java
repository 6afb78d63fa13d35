package io.muster.bootstrap.rendezvous;

import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.NodeSpec;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.JobFingerprint.Term;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the program has chosen for its node, before it knows its place in the job. */
public record NodeOptions(
    Settings settings, ObjectCodec codec, ClassLoader classLoader, Map<Class<?>, Object> provided) {
  public static NodeOptions of(NodeOptionsSource builder, Map<String, String> overrides) {
    return builder.nodeOptions(overrides);
  }

  /**
   * Returns Muster's version. A shaded jar's manifest would give the application's, and a module's
   * none.
   */
  public static String version() {
    try (InputStream in = NodeOptions.class.getResourceAsStream("version.txt")) {
      return in == null
          ? "unpackaged"
          : new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Applies choices to the defaults; throws {@link IllegalArgumentException} for a wrong one. */
  public static Settings check(Map<String, String> chosen) {
    Settings settings = Settings.defaults();
    for (Map.Entry<String, String> choice : chosen.entrySet()) {
      settings = settings.with(choice.getKey(), choice.getValue());
    }
    return settings;
  }

  /** Returns these options for a JVM whose peers may run other builds of the program. */
  public NodeOptions acrossBuilds() {
    return new NodeOptions(settings, codec.acrossBuilds(), classLoader, provided);
  }

  /** Returns what every JVM of the job must agree on. {@code jvms} is 0 for a job of any size. */
  public JobFingerprint terms(int jvms) {
    return new JobFingerprint(
        List.of(
            new Term("Muster's version", version()),
            new Term("the number of JVMs", jvms == 0 ? "any" : String.valueOf(jvms)),
            new Term(Setting.OBJECTS.key(), settings.text(Setting.OBJECTS)),
            new Term(Setting.LINK.key(), settings.text(Setting.LINK)),
            new Term(Setting.ENCRYPT.key(), settings.text(Setting.ENCRYPT)),
            new Term(
                Setting.FRAME_BYTES.key(), String.valueOf(settings.number(Setting.FRAME_BYTES)))));
  }

  public NodeSpec spec(
      int jvm,
      int ranks,
      String host,
      NodeSpec.@Nullable Peering peering,
      @Nullable LauncherPort launcherPort,
      boolean tracing) {
    return new NodeSpec(
        jvm, ranks, host, settings, codec, classLoader, provided, peering, launcherPort, tracing);
  }
}
