package io.muster.bootstrap.status;

import io.muster.actors.security.Secret;
import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The owner-only file by which {@code muster status} finds a running job.
 *
 * @param job the launcher's process id
 * @param secret opens the status port, and nothing else
 */
public record JobFile(
    long job, long startedMillis, int ranks, String program, int port, Secret secret) {

  /** Returns where the job with this launcher is listed. Hosts may share a cache. */
  public static Path file(Cache cache, long job) throws IOException {
    return shelf(cache).resolve(Long.toString(job));
  }

  private static Path shelf(Cache cache) throws IOException {
    return cache.shelf("jobs/" + Addresses.hostName().replaceAll("[^\\w.-]", "_"));
  }

  void write(Path file) throws IOException {
    Path draft = Files.createTempFile(file.getParent(), "draft", "");
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(draft))) {
      out.writeLong(startedMillis);
      out.writeInt(ranks);
      out.writeUTF(program);
      out.writeInt(port);
      out.writeUTF(secret.reveal());
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns this user's jobs on this host, oldest first, and forgets those that have ended. */
  public static List<JobFile> running(Cache cache) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.list(shelf(cache))) {
      files = all.filter(file -> file.getFileName().toString().matches("[0-9]{1,18}")).toList();
    }
    List<JobFile> listings = new ArrayList<>();
    for (Path file : files) {
      try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
        JobFile listing =
            new JobFile(
                Long.parseLong(file.getFileName().toString()),
                in.readLong(),
                in.readInt(),
                in.readUTF(),
                in.readInt(),
                Secret.of(in.readUTF()));
        if (listing.isRunning()) {
          listings.add(listing);
        } else {
          Files.deleteIfExists(file);
        }
      } catch (IOException | IllegalArgumentException expected) {
        // The job ended just now, or the file is not a listing.
      }
    }
    listings.sort(Comparator.comparingLong(JobFile::startedMillis));
    return listings;
  }

  /**
   * A process with the launcher's id that started well after the job is not the launcher; the id
   * has been reused.
   */
  private boolean isRunning() {
    Instant latest = Instant.ofEpochMilli(startedMillis).plusSeconds(60);
    return ProcessHandle.of(job)
        .filter(launcher -> !launcher.info().startInstant().orElse(latest).isAfter(latest))
        .isPresent();
  }

  public static String json(List<JobFile> listings) {
    return JsonWriter.array(
        listings,
        listing ->
            new JsonWriter()
                .number("job", listing.job)
                .number("ranks", listing.ranks)
                .text("started", Instant.ofEpochMilli(listing.startedMillis).toString())
                .text("program", listing.program));
  }
}
