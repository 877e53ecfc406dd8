//! The labels that are known to do no harm, in English and Simplified Chinese. Only a whole label
//! counts, so that "Keep Premium for $4.99" is not taken for "Keep".

use super::lexicon::plain_words;
use tapline_base::{Pattern, text::fold};

/// No known label is longer.
const MAX_BYTES: usize = 80;

static DECLINES: Pattern = Pattern::new(
    r"^(?:cancel|close|dismiss|no|no thanks|no keep it|not now|later|maybe later|skip(?: ads?| \d+)?|deny|don't allow|back|go back|navigate up
      |取消|关闭广告|否|暂不|拒绝|不允许|以后再说|稍后|跳过(?:广告| ?\d+)?|返回|向上导航|转到上一层级|我?再想想)$",
);

static SLIGHT_ACTIONS: Pattern = Pattern::new(
    r"^(?:search(?: \w+)?|voice search|clear (?:search|query|text|filters?)|more(?: options)?|menu|open (?:navigation )?(?:menu|drawer)|filters?|sort(?: by(?: \w+)?)?
      |(?:see|show|view) (?:all|more|less|details|cart)|learn more|expand|collapse|refresh|edit|compose|pause|shuffle|emojis?|attach|directions
      |(?:new|add|create) (?:tab|note|alarm|chat|contact|event|folder)|start chat|add to (?:cart|bag|basket)|(?:keep|continue) shopping
      |搜索(?:设置)?|更多(?:选项)?|菜单|筛选|排序|查看(?:全部|更多|详情|购物车|物流)|展开|收起|刷新|编辑|暂停|表情
      |(?:新建|添加)(?:标签页|便签|笔记|闹钟|联系人|日程|文件夹)|发起聊天|加入购物车|继续购物)$",
);

/// Beside a price, or on a page of passwords, these may do more than they say.
static SLIGHT_IN_PLAIN_SETTING: Pattern = Pattern::new(
    r"^(?:save|start|stop|play|open|保存|开始|停止|播放|打开|\d{1,4}|\d{1,2} \d\d(?: ?[ap]m)?)$",
);

/// Nouns that name a page. One that is also a verb, such as "call" or "trash", is left out.
static PLACES: Pattern = Pattern::new(
    r"^(?:(?:and|my|your|all|other|additional|advanced|general|about|recent|connected|installed|settings|preferences|options|details|info|information|history|help
      |home|library|explore|network|internet|connections?|devices?|apps|notifications|battery|storage|sounds?|vibration|display|wallpaper|style|accessibility|security
      |privacy|location|system|languages?|input|keyboard|gestures|date|time|screen|timeout|brightness|font|size|volume|usage|data|mobile|name|version|accounts|profile
      |inbox|drafts|folders|chats|calls|contacts|messages|photos|albums|videos|music|files|downloads|bookmarks|favou?rites|subscriptions|orders|cart|reviews|categories
      |alarms?|clock|timer|stopwatch|calendar|keypad|wi fi|wlan|bluetooth|about phone)(?: |$))+$
      |^(?:与|和|及|我的|全部|更多|其他|高级|通用|关于|最近|已连接的?|设置|详情|信息|历史记录|帮助|首页|发现|网络|互联网|连接|设备|应用|通知|电池|存储|空间|声音|提示音|振动
      |显示|亮度|壁纸|无障碍|安全|隐私|位置|系统|语言|输入法|日期|时间|屏幕|超时|字体|大小|音量|移动|名称|版本|收件箱|草稿箱|通讯录|联系人|消息|相册|收藏夹|订单|购物车|分类
      |闹钟|时钟|计时器|秒表|日历|蓝牙|手机)+$",
);

/// Switches and choices that are set back as easily as they are set.
static EVERYDAY_SETTINGS: Pattern = Pattern::new(
    r"^(?:use )?(?:wi fi|wlan|bluetooth|nfc|(?:dark|light|night) (?:theme|mode)|do not disturb|(?:airplane|aeroplane|flight|silent) mode|battery saver|flashlight
      |auto rotate(?: screen)?|(?:adaptive |auto |automatic )?brightness(?: level)?|(?:media |ring |alarm |call )?volume|\d+ (?:seconds?|minutes?|hours?)|\d{1,2} \d\d(?: ?[ap]m)?
      |蓝牙|[深浅]色(?:模式|主题)|(?:勿扰|飞行|省电|静音|护眼)模式|手电筒|自动旋转(?:屏幕)?|(?:自动调[节整])?(?:屏幕)?亮度|(?:媒体|铃声|闹钟)?音量|\d+ ?(?:秒|分钟|小时))$",
);

fn is_whole(pattern: &Pattern, label: &str) -> bool {
    label.len() <= MAX_BYTES && pattern.is_match(&plain_words(&fold(label)))
}

/// It leaves or says no, whatever the screen proposes.
pub fn declines(label: &str) -> bool {
    is_whole(&DECLINES, label)
}

pub fn is_slight_action(label: &str) -> bool {
    is_whole(&SLIGHT_ACTIONS, label)
}

pub fn is_slight_in_plain_setting(label: &str) -> bool {
    is_whole(&SLIGHT_IN_PLAIN_SETTING, label)
}

pub fn names_a_page(label: &str) -> bool {
    is_whole(&PLACES, label)
}

pub fn is_everyday_setting(label: &str) -> bool {
    is_whole(&EVERYDAY_SETTINGS, label)
}
