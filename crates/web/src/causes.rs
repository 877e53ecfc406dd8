//! The system and the parsers word their errors in English only. These are the common ones in Chinese.

use regex_lite::Regex;
use std::sync::LazyLock;

/// Each is a pattern and what replaces it. Linux and Android differ in some wordings.
const CAUSES: [(&str, &str); 27] = [
    ("Permission denied|Operation not permitted", "没有权限"),
    ("No such file or directory", "文件或文件夹不存在"),
    ("Is a directory", "这是文件夹，不是文件"),
    ("Not a directory", "路径中有一段不是文件夹"),
    ("File name too long", "文件名过长"),
    ("No space left on device|(?:Disk q|Q)uota exceeded", "存储空间不足"),
    ("Read-only file system", "存储是只读的"),
    ("Input/output error|I/O error", "读写出错"),
    ("Too many open files", "打开的文件过多"),
    ("Connection refused", "连接被拒绝"),
    ("Connection reset by peer|Software caused connection abort|Broken pipe", "连接被中断"),
    ("connection closed before message completed", "对方提前关闭了连接"),
    ("(?:Connection|[Oo]peration) timed out", "连接超时"),
    ("Network is unreachable|No route to host", "网络不通"),
    ("failed to lookup address information: [A-Za-z ,]*[a-z]", "无法解析域名"),
    (r"invalid peer certificate: (?:UnknownIssuer|Other\(OtherError\(CaUsedAsEndEntity\)\))", "证书不受信任"),
    ("invalid peer certificate", "证书无效"),
    ("the request failed", "请求失败"),
    (r" \(os error (\d+)\)", "，错误码 $1"),
    ("EOF while parsing (?:an object|a list|a string|a value)", "内容不完整"),
    ("key must be a string", "键名要加英文双引号"),
    ("expected (?:value|ident)", "这里应是一个值，文本要加英文双引号"),
    ("expected `,` or `[}\\]]`", "缺少逗号或右括号"),
    ("expected `:`", "缺少冒号"),
    ("trailing comma", "末尾多了逗号"),
    ("trailing characters", "末尾有多余的内容"),
    (r" at line (\d+) column (\d+)", "，位于第 $1 行第 $2 列"),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    CAUSES.iter().filter_map(|(english, chinese)| Some((Regex::new(english).ok()?, *chinese))).collect()
});

/// A Chinese message, with the causes that it quotes in Chinese too. An unknown one stays as it is.
pub(crate) fn in_chinese(message: &str) -> String {
    let translate =
        |text: String, (english, chinese): &(Regex, &str)| english.replace_all(&text, *chinese).into_owned();
    PATTERNS.iter().fold(message.to_owned(), translate)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io;

    #[test]
    fn the_real_wordings_leave_no_english() {
        assert_eq!(PATTERNS.len(), CAUSES.len());
        let of_system =
            [1, 2, 5, 13, 20, 21, 24, 28, 30, 32].map(|code| io::Error::from_raw_os_error(code).to_string());
        let of_json = ["{", "{a: 1}", r#"{"a": b}"#, r#"{"a" 1}"#, "[1 2]", "[1,]", "{} {}"]
            .map(|text| serde_json::from_str::<serde_json::Value>(text).unwrap_err().to_string());
        for cause in of_system.iter().chain(&of_json) {
            let translated = in_chinese(cause);
            assert!(!translated.contains(|c: char| c.is_ascii_alphabetic()), "{cause}: {translated}");
        }
        assert_eq!(
            in_chinese("无法读取 a.pem：Permission denied (os error 13)"),
            "无法读取 a.pem：没有权限，错误码 13"
        );
    }
}
