//! Names for apps on a back end that knows only their packages.

use crate::App;
use tapline_base::Lang;

/// Widely used apps whose package does not say their name, or whose name has a Chinese form.
const KNOWN: &[(&str, &str, &str)] = &[
    ("com.alibaba.android.rimet", "DingTalk", "钉钉"),
    ("com.amazon.mShop.android.shopping", "Amazon", "Amazon"),
    ("com.android.vending", "Play Store", "Play 商店"),
    ("com.autonavi.minimap", "Amap", "高德地图"),
    ("com.eg.android.AlipayGphone", "Alipay", "支付宝"),
    ("com.facebook.katana", "Facebook", "Facebook"),
    ("com.facebook.orca", "Messenger", "Messenger"),
    ("com.google.android.apps.docs", "Drive", "云端硬盘"),
    ("com.google.android.apps.nbu.files", "Files", "文件极客"),
    ("com.google.android.apps.youtube.music", "YouTube Music", "YouTube Music"),
    ("com.google.android.gm", "Gmail", "Gmail"),
    ("com.google.android.googlequicksearchbox", "Google", "Google"),
    ("com.google.android.youtube", "YouTube", "YouTube"),
    ("com.jingdong.app.mall", "JD", "京东"),
    ("com.netease.cloudmusic", "NetEase Cloud Music", "网易云音乐"),
    ("com.reddit.frontpage", "Reddit", "Reddit"),
    ("com.sankuai.meituan", "Meituan", "美团"),
    ("com.sina.weibo", "Weibo", "微博"),
    ("com.spotify.music", "Spotify", "Spotify"),
    ("com.ss.android.lark", "Feishu", "飞书"),
    ("com.ss.android.ugc.aweme", "Douyin", "抖音"),
    ("com.taobao.taobao", "Taobao", "淘宝"),
    ("com.tencent.mm", "WeChat", "微信"),
    ("com.tencent.mobileqq", "QQ", "QQ"),
    ("com.tencent.wework", "WeCom", "企业微信"),
    ("com.twitter.android", "X", "X"),
    ("com.whatsapp", "WhatsApp", "WhatsApp"),
    ("com.xingin.xhs", "RedNote", "小红书"),
    ("com.xunmeng.pinduoduo", "Pinduoduo", "拼多多"),
    ("com.zhiliaoapp.musically", "TikTok", "TikTok"),
    ("org.telegram.messenger", "Telegram", "Telegram"),
    ("org.thoughtcrime.securesms", "Signal", "Signal"),
    ("tv.danmaku.bili", "Bilibili", "哔哩哔哩"),
];

/// How the packages of built-in apps end, whoever made the phone.
const BUILT_IN: &[(&str, &str, &str)] = &[
    ("calculator", "Calculator", "计算器"),
    ("calendar", "Calendar", "日历"),
    ("camera", "Camera", "相机"),
    ("clock", "Clock", "时钟"),
    ("contacts", "Contacts", "联系人"),
    ("dialer", "Phone", "电话"),
    ("gallery", "Gallery", "相册"),
    ("messaging", "Messages", "信息"),
    ("mms", "Messages", "信息"),
    ("settings", "Settings", "设置"),
];

/// Parts of a package that name nothing.
const FILLER: &[&str] = &["android", "app", "apps", "client", "free", "main", "mobile", "phone", "release"];

impl App {
    /// Apps that would get the same label get their package after it, so that a name never
    /// opens the wrong app.
    pub fn from_packages<'a>(packages: impl IntoIterator<Item = &'a str>, lang: Lang) -> Vec<Self> {
        let named: Vec<_> = packages.into_iter().map(|package| (label(package, lang), package)).collect();
        let app = |(label, package): &(String, &str)| {
            let shared = named.iter().filter(|(other, _)| other == label).count() > 1;
            Self {
                label: if shared { format!("{label} ({package})") } else { label.clone() },
                package: (*package).into(),
            }
        };
        named.iter().map(app).collect()
    }
}

fn label(package: &str, lang: Lang) -> String {
    let parts = package.split('.').skip(1).filter(|part| !FILLER.contains(part));
    let word = parts.last().unwrap_or(package);
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    let known = KNOWN.iter().find(|(known, ..)| *known == package);
    match known.or_else(|| BUILT_IN.iter().find(|(ending, ..)| stem.ends_with(ending))) {
        Some((_, english, chinese)) => (*if lang == Lang::Zh { chinese } else { english }).into(),
        None => {
            let mut letters = word.chars().map(|c| if c == '_' { ' ' } else { c });
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_give_sensible_labels() {
        for (package, english, chinese) in [
            ("com.android.settings", "Settings", "设置"),
            ("com.google.android.deskclock", "Clock", "时钟"),
            ("com.android.camera2", "Camera", "相机"),
            ("com.instagram.android", "Instagram", "Instagram"),
            ("org.mozilla.firefox", "Firefox", "Firefox"),
            ("com.tencent.mm", "WeChat", "微信"),
            ("android", "Android", "Android"),
        ] {
            assert_eq!([label(package, Lang::En), label(package, Lang::Zh)], [english, chinese]);
        }
    }

    #[test]
    fn two_apps_never_share_a_label() {
        let apps = App::from_packages(["com.one.notes", "com.two.notes"], Lang::En);
        assert_eq!([&apps[0].label, &apps[1].label], ["Notes (com.one.notes)", "Notes (com.two.notes)"]);
    }
}
