package io.muster.bootstrap.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.actors.security.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a job's secret. No message from here contains it. */
final class JobSecret {
  static final String TEXT = "MUSTER_SECRET";
  static final String FILE = "MUSTER_SECRET_FILE";

  private static final int MAX_BYTES = 4096;
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private JobSecret() {}

  /** Returns the secret that the user supplied, if any. */
  static @Nullable String given(Variables env) {
    String text = env.text(TEXT);
    String file = env.text(FILE);
    if (text != null && file != null) {
      throw new IllegalStateException("Both %s and %s are set. Keep one.".formatted(TEXT, FILE));
    }
    if (file == null) {
      return text == null ? null : longEnough(text, TEXT);
    }
    try {
      return read(Path.of(file), "The file in " + FILE);
    } catch (IOException e) {
      // The value is left out in case it is the secret itself, put in the wrong variable.
      throw new IllegalStateException(
          "%s must name a readable file (%s).".formatted(FILE, e.getClass().getSimpleName()));
    }
  }

  /** Mixes the job's id with the user's own random key, which is made on first use. */
  static String derive(Variables env, String jobId) {
    String home = env.text("HOME");
    Path file = Path.of(home != null ? home : System.getProperty("user.home"), ".muster", "secret");
    try {
      if (!file.isAbsolute()) {
        throw new IOException("there is no home directory");
      }
      if (!Files.exists(file)) {
        create(file);
      }
      if (!OWNER_ONLY.containsAll(Files.getPosixFilePermissions(file))) {
        throw new IllegalStateException(
            "%s is open to other users. Delete it to get a new one, or set %s."
                .formatted(file, FILE));
      }
      // The key comes last, so that one job's secret cannot be extended into another's.
      byte[] mixed = (jobId + "\n" + read(file, file.toString())).getBytes(UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(mixed));
    } catch (IOException | UnsupportedOperationException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(
          "Cannot keep a secret in %s (%s). Set %s or %s, the same in every JVM."
              .formatted(file, e, FILE, TEXT),
          e);
    }
  }

  private static void create(Path file) throws IOException {
    Path folder = file.resolveSibling("");
    Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    Path draft =
        Files.createTempFile(
            folder,
            "secret",
            ".new",
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try {
      Files.writeString(draft, Secret.random().reveal() + "\n", StandardOpenOption.SYNC);
      // Unlike a rename, a link never replaces a file, so racing processes all end with one key.
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException lostTheRace) {
      // The winner's file is whole, and the caller reads it.
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static String read(Path file, String origin) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalStateException(
            "%s is over %s bytes, too long for a secret.".formatted(origin, MAX_BYTES));
      }
      return longEnough(
          UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().strip(), origin);
    } catch (CharacterCodingException e) {
      throw new IllegalStateException(
          origin + " is not text. Fill it with: openssl rand -hex 32", e);
    }
  }

  private static String longEnough(String secret, String origin) {
    if (secret.length() < Secret.MIN_LENGTH) {
      throw new IllegalStateException(
          "%s holds %s characters, and a secret needs %s or more. Make one with: openssl rand -hex 32"
              .formatted(origin, secret.length(), Secret.MIN_LENGTH));
    }
    return secret;
  }
}
