package io.muster.actors.system;

import io.muster.JobFailedException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pekko.Version;

/** Tells a host that brings its own Pekko what to align. */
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
      throw new JobFailedException("Pekko's jars differ: " + others + ". " + advice());
    }
  }

  private static String minor(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  public static String advice() {
    return "pekko-actor is %s; give every org.apache.pekko artifact one version from %s, for Scala 2.13, as importing pekko-bom_2.13 does"
        .formatted(Version.current(), RANGE);
  }
}
