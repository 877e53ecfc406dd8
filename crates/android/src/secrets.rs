//! Seals secrets for storage, under the key that the host keeps wrapped by the Android Keystore.

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::{
    aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    rand::{SecureRandom, SystemRandom},
};
use tapline_base::{Secret, Words, words};

/// The digit is the format's version.
const SEALED: &str = "sealed1:";

pub(crate) struct SecretCipher(Option<LessSafeKey>);

impl SecretCipher {
    pub fn new(key: &Secret) -> Self {
        let key = BASE64_STANDARD.decode(key.expose()).unwrap_or_default();
        Self(UnboundKey::new(&AES_256_GCM, &key).ok().map(LessSafeKey::new))
    }

    pub fn seal(&self, secret: &Secret) -> Result<String, Words> {
        if secret.is_empty() {
            return Ok(String::new());
        }
        let (mut nonce, mut text) = ([0; NONCE_LEN], secret.expose().as_bytes().to_vec());
        SystemRandom::new().fill(&mut nonce).map_err(|_| no_keystore())?;
        self.key()?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut text)
            .map_err(|_| no_keystore())?;
        Ok(format!("{SEALED}{}", BASE64_STANDARD.encode([&nonce[..], &text].concat())))
    }

    /// `None` if it was sealed under a key that is lost.
    pub fn unseal(&self, stored: &str) -> Result<Option<Secret>, Words> {
        let Some(sealed) = stored.strip_prefix(SEALED) else { return Ok(Some(stored.into())) };
        let key = self.key()?;
        let open = || {
            let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
            let (nonce, text) = bytes.split_first_chunk_mut()?;
            let text = key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), text).ok()?;
            str::from_utf8(text).ok().map(Secret::from)
        };
        Ok(open())
    }

    fn key(&self) -> Result<&LessSafeKey, Words> {
        self.0.as_ref().ok_or_else(no_keystore)
    }
}

fn no_keystore() -> Words {
    words!(
        "Android's Keystore is not answering, so secrets can be neither read nor stored. Restart the phone.",
        "Android 密钥库没有响应，无法读取或保存密钥。请重启手机。"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cipher(byte: u8) -> SecretCipher {
        SecretCipher::new(&BASE64_STANDARD.encode([byte; 32]).into())
    }

    proptest::proptest! {
        #[test]
        fn a_secret_comes_back_only_under_its_own_key(text in "[^\\s]{8,60}") {
            let secret = Secret::from(text);
            let stored = cipher(1).seal(&secret).unwrap();
            assert!(!stored.contains(secret.expose()));
            assert_ne!(stored, cipher(1).seal(&secret).unwrap());
            assert_eq!(cipher(1).unseal(&stored), Ok(Some(secret)));
            assert_eq!(cipher(2).unseal(&stored), Ok(None));
            assert_eq!(cipher(1).unseal(&stored[..12]), Ok(None));
        }
    }

    #[test]
    fn without_the_keystore_nothing_is_stored_in_the_clear() {
        let broken = SecretCipher::new(&Secret::default());
        assert_eq!(broken.seal(&"key".into()), Err(no_keystore()));
        assert_eq!(broken.unseal("typed by hand"), Ok(Some("typed by hand".into())));
    }
}
