package io.muster.bootstrap.profile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps each JVM's latest figures, and writes the job's profile at the end. Thread-safe. */
public final class ProfileReport {
  private final Request request;
  private final String program;
  private final Map<Integer, JobProfile.Part> byJvm = new TreeMap<>();

  /**
   * What the user has asked for.
   *
   * @param prints whether a summary goes to standard error
   */
  public record Request(boolean prints, @Nullable Path file) {
    /** Refuses a file name that ends in neither {@code .html} nor {@code .json}. */
    public Request {
      if (file != null && !isPage(file) && !file.toString().endsWith(".json")) {
        throw LaunchException.usage(
            "--profile-to needs a name that ends in .html or .json, not '" + file + "'");
      }
    }
  }

  /** Makes sure that the file can be written, before the job takes any time. */
  public ProfileReport(Request request, String program) {
    this.request = request;
    this.program = program;
    try {
      if (request.file() != null) {
        Files.newOutputStream(request.file(), CREATE, APPEND).close();
      }
    } catch (IOException e) {
      throw LaunchException.usage("cannot write the profile: " + e);
    }
  }

  private static boolean isPage(Path file) {
    return file.toString().endsWith(".html");
  }

  /** {@code aheadNanos} is how far that JVM's clock is ahead of this one's. */
  public synchronized void update(int jvm, String host, long aheadNanos, FromJvm.Profile figures) {
    byJvm.put(jvm, new JobProfile.Part(host, aheadNanos, figures.pausedMillis(), figures.ranks()));
  }

  /**
   * Prints and writes what the user has asked for. Returns false if the file could not be written.
   */
  public synchronized boolean write(Consumer<String> say) {
    JobProfile profile = JobProfile.of(program, List.copyOf(byJvm.values()));
    if (request.prints()) {
      say.accept(ProfileText.of(profile));
    }
    Path file = request.file();
    try {
      if (file != null) {
        String json = ProfileJson.of(profile);
        Files.writeString(
            file, isPage(file) ? page().replace("PROFILE_AS_JSON", json) : json + "\n");
      }
      return true;
    } catch (IOException e) {
      say.accept("cannot write the profile: " + e);
      return false;
    }
  }

  private static String page() throws IOException {
    try (InputStream page = ProfileReport.class.getResourceAsStream("page.html")) {
      return new String(Objects.requireNonNull(page).readAllBytes(), UTF_8);
    }
  }
}
