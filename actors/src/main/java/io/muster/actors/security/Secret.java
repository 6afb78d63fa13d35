package io.muster.actors.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** What a process must know to be part of a job. It prints as a placeholder. */
public final class Secret {
  public static final int MIN_LENGTH = 32;

  private static final int BLOCK_BYTES = 64;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String text;
  private @Nullable JobTls tls;

  private Secret(String text) {
    this.text = text;
  }

  /** Takes a user's secret; throws {@link IllegalArgumentException} if it is too short. */
  public static Secret of(String text) {
    if (text.length() < MIN_LENGTH) {
      throw new IllegalArgumentException(
          "a job secret needs %s characters or more, and this one has %s"
              .formatted(MIN_LENGTH, text.length()));
    }
    return new Secret(text);
  }

  public static Secret random() {
    return new Secret(HexFormat.of().formatHex(nonce(MIN_LENGTH)));
  }

  public static byte[] nonce(int bytes) {
    byte[] nonce = new byte[bytes];
    RANDOM.nextBytes(nonce);
    return nonce;
  }

  /** Returns the secret itself, to hand to a JVM by a private channel. */
  public String reveal() {
    return text;
  }

  /** Returns an unrelated secret for one purpose, such as one incarnation of a job. */
  public Secret derive(String purpose) {
    return new Secret(HexFormat.of().formatHex(sign(purpose)));
  }

  /**
   * Returns the HMAC-SHA256 (RFC 2104) of a purpose and some data, keyed by the secret's SHA-256.
   * {@code javax.crypto.Mac} would load the JCE policy and providers in every JVM's start-up.
   */
  public byte[] sign(String purpose, byte[]... data) {
    MessageDigest sha = sha256();
    byte[] key = sha.digest(text.getBytes(UTF_8));
    sha.update(pad(key, 0x36));
    sha.update((purpose + '\0').getBytes(UTF_8));
    for (byte[] part : data) {
      sha.update(part);
    }
    byte[] inner = sha.digest();
    sha.update(pad(key, 0x5c));
    return sha.digest(inner);
  }

  /** Returns the TLS set-up with which this JVM talks to all who know this secret. */
  public synchronized JobTls tls() {
    if (tls == null) {
      tls = new JobTls(this);
    }
    return tls;
  }

  private static byte[] pad(byte[] key, int with) {
    byte[] block = new byte[BLOCK_BYTES];
    for (int i = 0; i < block.length; i++) {
      block[i] = (byte) ((i < key.length ? key[i] : 0) ^ with);
    }
    return block;
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JDK has no SHA-256", e);
    }
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
