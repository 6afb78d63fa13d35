package io.muster.bootstrap.process;

import io.muster.actors.security.Secret;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;

/**
 * Hands the secret to a JVM that cannot get it on standard input, because that stream is the
 * user's. A file holds the secret under a random mask, and the command line holds the mask, so
 * neither a file server nor a list of processes reveals it. The JVM deletes the file as it starts.
 */
final class SecretFile {
  private static final String PATH_PROPERTY = "io.muster.handover.file";
  private static final String MASK_PROPERTY = "io.muster.handover.mask";

  private SecretFile() {}

  /** Returns the flags that lead the JVM to it. */
  static List<String> write(Secret secret, Path file) throws IOException {
    byte[] text = secret.reveal().getBytes(StandardCharsets.UTF_8);
    byte[] mask = Secret.nonce(text.length);
    Files.deleteIfExists(file);
    Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.write(file, xor(text, mask));
    return List.of(
        "-D" + PATH_PROPERTY + "=" + file,
        "-D" + MASK_PROPERTY + "=" + Base64.getEncoder().encodeToString(mask));
  }

  static boolean isGiven() {
    return System.getProperty(PATH_PROPERTY) != null;
  }

  static Secret take() throws IOException {
    Path file = Path.of(System.clearProperty(PATH_PROPERTY));
    byte[] masked = Files.readAllBytes(file);
    Files.delete(file);
    byte[] mask = Base64.getDecoder().decode(System.clearProperty(MASK_PROPERTY));
    return Secret.of(new String(xor(masked, mask), StandardCharsets.UTF_8));
  }

  private static byte[] xor(byte[] bytes, byte[] mask) {
    byte[] result = new byte[bytes.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = (byte) (bytes[i] ^ mask[i]);
    }
    return result;
  }
}
