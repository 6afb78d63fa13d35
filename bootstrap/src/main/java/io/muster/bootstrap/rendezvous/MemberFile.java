package io.muster.bootstrap.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.actors.security.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a seed notes the members of its job that are not seeds. Its successor at the same address
 * then knows to ask them, in case they are paused or cut off and cannot call. The file is in the
 * temporary folder, which others may write, so it is signed. One thread at a time may use it.
 */
final class MemberFile {
  private static final int MAX_BYTES = 1 << 20;

  private final Secret secret;
  private final Path file;
  private @Nullable Set<String> written;

  MemberFile(Path folder, Secret secret, String endpoint) {
    this.secret = secret.derive("members of " + endpoint);
    file = folder.resolve("muster-members-" + signatureOf("name").substring(0, 24));
  }

  private String signatureOf(String text) {
    return HexFormat.of().formatHex(secret.sign(text));
  }

  /** Notes that these endpoints are members now. */
  void write(Set<String> endpoints) {
    try {
      if (endpoints.isEmpty()) {
        Files.deleteIfExists(file);
      } else if (endpoints.equals(written) && Files.exists(file)) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
      } else {
        replace(String.join(" ", new TreeSet<>(endpoints)));
      }
      written = Set.copyOf(endpoints);
    } catch (IOException readOnly) {
      // A successor then hears only of the members that call it.
    }
  }

  private void replace(String list) throws IOException {
    Path fresh = Files.createTempFile(file.getParent(), "muster-members", null);
    try {
      Files.writeString(fresh, signatureOf("list " + list) + " " + list);
      Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(fresh);
    }
  }

  /** Returns the endpoints, if they were members so recently. */
  Set<String> read(Duration maxAge) {
    if (!Files.isRegularFile(file)) {
      return Set.of();
    }
    try (InputStream in = Files.newInputStream(file)) {
      Duration age = Duration.between(Files.getLastModifiedTime(file).toInstant(), Instant.now());
      String[] parts = new String(in.readNBytes(MAX_BYTES), UTF_8).split(" ", 2);
      return age.abs().compareTo(maxAge) <= 0
              && parts.length == 2
              && parts[0].equals(signatureOf("list " + parts[1]))
          ? Set.of(parts[1].split(" ", -1))
          : Set.of();
    } catch (IOException gone) {
      return Set.of();
    }
  }
}
