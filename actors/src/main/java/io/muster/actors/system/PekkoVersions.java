package io.muster.actors.system;

import io.muster.JobFailedException;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pekko.Version;

/** Tells a host why Pekko cannot start in it, and what to change. */
public final class PekkoVersions {
  /** The releases that Muster runs on, from the first to the last that it is tested with. */
  private static final String RANGE = "1.0 to 1.7";

  private static final Map<String, String> CLASS_BY_ARTIFACT =
      Map.of(
          "pekko-actor-typed", "actor.typed.BehaviorInterceptor",
          "pekko-stream", "stream.Graph",
          "pekko-remote", "remote.FailureDetector",
          "pekko-cluster", "cluster.ClusterMessage",
          "pekko-cluster-typed", "cluster.typed.ClusterCommand");

  private PekkoVersions() {}

  /**
   * Throws if Pekko's jars are of different minor versions, which would fail later, on another
   * thread. Where they have no manifests of their own, as in a shaded jar, it cannot tell.
   */
  public static void checkAligned() {
    Map<String, String> others = new TreeMap<>();
    CLASS_BY_ARTIFACT.forEach(
        (artifact, type) -> {
          try {
            Package found =
                Class.forName("org.apache.pekko." + type, false, Version.class.getClassLoader())
                    .getPackage();
            String version = found.getImplementationVersion();
            if (version != null
                && artifact.equals(found.getImplementationTitle())
                && !minor(version).equals(minor(Version.current()))) {
              others.put(artifact, version);
            }
          } catch (ClassNotFoundException e) {
            others.put(artifact, "missing");
          }
        });
    if (!others.isEmpty()) {
      throw new JobFailedException("Pekko's jars differ: " + others + ". " + alignment());
    }
  }

  private static String minor(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  /** Returns what to do about a class of Pekko's that could not be linked or configured. */
  public static String advice() {
    return isUnsafeDenied()
        ? "Pekko and Kryo need sun.misc.Unsafe, which this JVM denies; start it with --sun-misc-unsafe-memory-access=allow"
        : alignment();
  }

  /** Tries it, since the flag's default differs between JDKs. */
  private static boolean isUnsafeDenied() {
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe.getMethod("arrayBaseOffset", Class.class).invoke(instance.get(null), byte[].class);
      return false;
    } catch (ReflectiveOperationException e) {
      return e.getCause() instanceof UnsupportedOperationException;
    }
  }

  private static String alignment() {
    return "pekko-actor is %s; give every org.apache.pekko artifact one version from %s, for Scala 2.13, as importing pekko-bom_2.13 does"
        .formatted(Version.current(), RANGE);
  }
}
