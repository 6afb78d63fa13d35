package io.muster.actors.security;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import javax.crypto.KeyAgreement;

/**
 * One end of a Diffie-Hellman exchange, by which two processes come to share a secret over a
 * channel that others can read. It is no defence against someone who can alter that channel.
 */
public final class KeyExchange {
  private static final String ALGORITHM = "EC";

  private final KeyPair keys;

  public KeyExchange() throws GeneralSecurityException {
    keys = newKeys();
  }

  /** P-256 is the one curve whose keys all the common security providers take from each other. */
  static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  /** Returns what the other end needs, in hexadecimal. Anyone may see it. */
  public String publicKey() {
    return HexFormat.of().formatHex(keys.getPublic().getEncoded());
  }

  /** Returns the secret that this end shares with the owner of that public key. */
  public Secret agree(String publicKey) throws GeneralSecurityException {
    X509EncodedKeySpec theirs = new X509EncodedKeySpec(HexFormat.of().parseHex(publicKey));
    KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
    agreement.init(keys.getPrivate());
    agreement.doPhase(KeyFactory.getInstance(ALGORITHM).generatePublic(theirs), true);
    return Secret.of(HexFormat.of().formatHex(agreement.generateSecret()));
  }
}
